"""Units, currencies, abbreviations and symbols, as data."""

from voicebooth.reading.number_rules import table


def counted(name: str, *, one: bool) -> str:
    """A name from these tables, in which + marks each word that takes the plural."""
    *heads, tail = name.split("+")
    if one:
        return "".join([*heads, tail])
    return "".join([*map(_plural, heads), tail])


def _plural(word: str) -> str:
    if word.endswith(("a", "e", "i", "o", "u", "bit", "coin")):
        return word + "s"
    return word[:-2] + {"ón": "on", "ín": "in"}.get(word[-2:], word[-2:]) + "es"


MONTHS = (
    *("enero", "febrero", "marzo", "abril", "mayo", "junio", "julio", "agosto"),
    *("septiembre", "octubre", "noviembre", "diciembre"),
)
WEEKDAYS = table("""
lun = lunes; mar mart = martes; mié mie miér = miércoles; jue juev = jueves; vie vier = viernes
sáb sab = sábado; dom = domingo
""")
UNITS = table("""
km Km kms = kilómetro+; m mt mts = metro+; dm = decímetro+; cm cms = centímetro+; mm = milímetro+
µm μm = micrómetro+; nm = nanómetro+; ft = pie+; pulg ″ = pulgada+; yd = yarda+; ha = hectárea+
kg Kg KG kgs = kilogramo+; g gr grs = gramo+; mg = miligramo+; µg μg mcg = microgramo+
t Tm = tonelada+; lb lbs = libra+; oz = onza+; l L lt lts = litro+; ml mL = mililitro+
cl cL = centilitro+; dl dL = decilitro+; hl = hectolitro+; hm = hectómetro+; gal = galón+
cc = centímetro+ cúbico+; cda cdas = cucharada+; cdta cdtas cdita cditas = cucharadita+
h hr hrs hs = hora+; min mins = minuto+; s seg segs = segundo+; ms = milisegundo+
µs μs = microsegundo+; ns = nanosegundo+; mph = milla+ por hora; kph kmh = kilómetro+ por hora
rpm = revolución+ por minuto; lpm = latido+ por minuto; fps = fotograma+ por segundo
°C = grado+ centígrado+; °F = grado+ Fahrenheit; °K = grado+ kelvin; ° = grado+
W = vatio+; kW KW kw = kilovatio+; MW = megavatio+; GW = gigavatio+; Wh = vatio+ hora
kWh KWh kwh = kilovatio+ hora; MWh = megavatio+ hora; GWh = gigavatio+ hora
TWh = teravatio+ hora; V = voltio+; kV = kilovoltio+; mV = milivoltio+; mA = miliamperio+
mAh = miliamperio+ hora; Ω Ω = ohmio+; kΩ = kiloohmio+; CV cv hp HP = caballo+; Nm = newton metro
Hz = hercio+; kHz = kilohercio+; MHz Mhz = megahercio+; GHz Ghz = gigahercio+; dB = decibelio+
kJ = kilojulio+; cal = caloría+; kcal Kcal = kilocaloría+; Pa = pascal+; hPa = hectopascal+
kPa = kilopascal+; atm = atmósfera+; mbar = milibar+; mmHg = milímetro+ de mercurio
psi = libra+ por pulgada cuadrada; mmol = milimol+; ppm = parte+ por millón
kB KB Kb kb = kilobyte+; MB = megabyte+; GB Gb gb = gigabyte+; TB = terabyte+; Mb = megabit+
kbps = kilobit+ por segundo; Mbps = megabit+ por segundo; Gbps = gigabit+ por segundo
px = píxel+; MP Mpx = megapíxel+; ppp = punto+ por pulgada; msnm = metro+ sobre el nivel del mar
ud uds = unidad+; hab = habitante+; pts ptos = punto+; cts ctvs = centavo+; UI = unidad+
% = por ciento; ‰ = por mil; ¢ = centavo+
""")
CURRENCIES = table("""
€ EUR = euro+; $ = dólar+; US$ U$S U$D USD = dólar+ estadounidense+; £ = libra+
GBP = libra+ esterlina+; ¥ JPY = yen+; CNY RMB = yuan+; ₩ KRW = won+; ₹ INR Rs = rupia+
₽ RUB = rublo+; CHF = franco+ suizo+; CAD = dólar+ canadiense+; AUD = dólar+ australiano+
HKD HK$ = dólar+ de Hong Kong; TTD = dólar+ de Trinidad y Tobago; R$ = real+
BRL = real+ brasileño+; MXN MX$ Mex$ = peso+ mexicano+; ARS AR$ = peso+ argentino+
COP COL$ = peso+ colombiano+; CLP = peso+ chileno+; UYU $U = peso+ uruguayo+; ₱ = peso+
DOP RD$ = peso+ dominicano+; CUP = peso+ cubano+; BOB = boliviano+; VES Bs = bolívar+
PEN S/ S/. = sol+; PYG ₲ = guaraní+; GTQ = quetzal+; HNL = lempira+; NIO C$ = córdoba+
PAB B/. = balboa+; ₡ = colón+; CRC = colón+ costarricense+; ₧ pta ptas = peseta+
kr = corona+; AWG = florín+ arubeño+; ₿ BTC = bitcoin+; ₺ = lira+; ₪ = séquel+; ₴ = grivna+
""")
CENTS = {"€": "céntimo+", "EUR": "céntimo+", "£": "penique+", "GBP": "penique+"}

# These lead into the next word, so their stop never ends a sentence.
LEADING = table("""
Sr = señor; Sra = señora; Srta = señorita; Sres Srs = señores; Sras = señoras; Dr = doctor
Dra = doctora; Dres = doctores; Dña = doña; Prof = profesor; Profa = profesora
Lic Lcdo = licenciado
Lcda = licenciada; Ing = ingeniero; Arq = arquitecto; Gral = general
Tte = teniente; Cnel = coronel; Sgto = sargento; Pdte = presidente; Mtro = maestro; Mtra = maestra
Excmo = excelentísimo; Excma = excelentísima; Ilmo = ilustrísimo; Ilma = ilustrísima; Sto = santo
Sta = santa; Mons = monseñor; Av Avda Avd = avenida; Pza Plza = plaza; Ctra = carretera
Blvd = bulevar; Urb = urbanización; Edif = edificio; Cdad = ciudad; Fdo = firmado
Univ = universidad
Dpto Depto = departamento; Apdo = apartado; Tfno Tlf Tlfno Teléf = teléfono; Núm Nro = número
Núms = números; Cf Cfr = compárese; Vs = versus; Admón = administración; Ej = ejemplo
""")
# These are also words or names, so they are read only before a number.
BEFORE_A_NUMBER = table("""
p pg = página; pp = páginas; art = artículo; arts = artículos; cap = capítulo; caps = capítulos
vol = volumen; vols = volúmenes; fig = figura; figs = figuras; tel = teléfono; cel = celular
ext = extensión; ref = referencia; sec = sección; párr = párrafo; inc = inciso; ed = edición
num = número; esc = escalera; cra = carrera; mz = manzana; int = interior
""")
CLOSING = table("""
etc = etcétera; Ud Vd = usted; Uds Vds = ustedes; aprox = aproximadamente; pág = página
págs = páginas; izq izqda izda = izquierda; dcha = derecha; máx = máximo; mín = mínimo
Cía = compañía; Hnos = hermanos; Ltda = limitada; Atte = atentamente; Jr = júnior; ss = siguientes
""")
# A space after an inner stop is optional.
PHRASES = {
    "EE. UU.": "Estados Unidos",
    "EE UU": "Estados Unidos",
    "RR. HH.": "recursos humanos",
    "JJ. OO.": "Juegos Olímpicos",
    "CC. AA.": "comunidades autónomas",
    "FF. AA.": "Fuerzas Armadas",
    "NN. UU.": "Naciones Unidas",
    "AA. VV.": "varios autores",
    "a. C.": "antes de Cristo",
    "a. de C.": "antes de Cristo",
    "a. c.": "antes de Cristo",
    "d. C.": "después de Cristo",
    "d. de C.": "después de Cristo",
    "d. c.": "después de Cristo",
    "S. A.": "ese a",
    "S. L.": "ese ele",
    "C. V.": "ce uve",
}
SIGNS = table("""
% = por ciento; ‰ = por mil; & = y; @ = arroba; + = más; − = menos; ± = más o menos; × = por
÷ = entre; = = igual a; == = igual a; ≠ != = distinto de; ≈ = aproximadamente; < = menor que
> = mayor que; ≤ <= = menor o igual que; ≥ >= = mayor o igual que; √ = raíz de; ∞ = infinito
π = pi; ∑ = sumatorio; ∫ = integral; § = sección; §§ = secciones; ¶ = párrafo; ° = grados
© = copyright; ® = marca registrada; ™ = marca comercial; \\ = barra invertida; № = número
°C = grados centígrados; °F = grados Fahrenheit
""")
ADDRESS_MARKS = table("""
. = punto; @ = arroba; / = barra; - = guion; _ = guion bajo; : = dos puntos; ? = interrogación
= = igual; & = y; # = almohadilla; + = más; % = por ciento; ~ = virgulilla
www = uve doble uve doble uve doble; http = hache te te pe; https = hache te te pe ese
""")
