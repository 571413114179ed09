"""What English units, currencies, abbreviations and symbols stand for."""

from voicebooth.reading.number_rules import table

# Here and in CURRENCIES, a tilde stands where the plural takes an s.
UNITS = table("""
    % = percent; ‰ = per mille; pct = percent; ppm = part~ per million; ppb = part~ per billion;
    °C °c = degree~ Celsius; °F °f = degree~ Fahrenheit; °K = degree~ Kelvin; ° deg = degree~;
    km KM Km kms = kilometer~; m = meter~; cm CM = centimeter~; mm = millimeter~;
    μm = micrometer~; nm = nanometer~; mi = mile~; yd yds = yard~; ft = foot; nmi = nautical mile~;
    ha = hectare~; sqft = square foot; sqm = square meter~; ly = light year~;
    kg KG Kg kgs = kilogram~; g = gram~; mg = milligram~; μg mcg ug = microgram~; ng = nanogram~;
    lb lbs LB LBS = pound~; oz = ounce~; floz = fluid ounce~; l L = liter~; ml mL = milliliter~;
    cl cL = centiliter~; dl dL = deciliter~; μl μL = microliter~; cc = cubic centimeter~;
    gal = gallon~; qt = quart~; tsp = teaspoon~; tbsp Tbsp tbs = tablespoon~; doz = dozen;
    ns = nanosecond~; μs = microsecond~; ms = millisecond~; s sec secs = second~;
    min mins = minute~; h hr hrs = hour~; wk wks = week~; mo mos = month~; yr yrs = year~;
    mph MPH = mile~ per hour; kph kmh KPH = kilometer~ per hour; kn kts = knot~;
    mpg MPG = mile~ per gallon; rpm RPM = revolution~ per minute; bpm BPM = beat~ per minute;
    fps FPS = frame~ per second; wpm = word~ per minute; dpi DPI = dot~ per inch; px = pixel~;
    pt pts = point~; MP = megapixel~; kB KB kb = kilobyte~; MB mb = megabyte~; GB gb = gigabyte~;
    TB tb = terabyte~; PB = petabyte~; KiB = kibibyte~; MiB = mebibyte~; GiB = gibibyte~;
    TiB = tebibyte~; Kb kbit = kilobit~; Mb Mbit = megabit~; Gb Gbit = gigabit~;
    kbps Kbps = kilobit~ per second; Mbps mbps = megabit~ per second;
    Gbps gbps = gigabit~ per second; MBps = megabyte~ per second;
    Hz hz = hertz; kHz khz KHz = kilohertz; MHz mhz Mhz = megahertz; GHz ghz Ghz = gigahertz;
    W = watt~; mW = milliwatt~; kW kw KW = kilowatt~; MW = megawatt~; GW = gigawatt~;
    Wh = watt hour~; kWh kwh KWh = kilowatt hour~; MWh = megawatt hour~; GWh = gigawatt hour~;
    TWh = terawatt hour~; V = volt~; mV = millivolt~; kV = kilovolt~; mA = milliamp~;
    mAh = milliamp hour~; Ah = amp hour~; Ω = ohm~; kΩ = kilohm~; MΩ = megohm~;
    μF uF = microfarad~; nF = nanofarad~; pF = picofarad~; hp bhp = horsepower; dB = decibel~;
    Nm = newton meter~; kN = kilonewton~; kJ = kilojoule~; MJ = megajoule~; cal = calorie~;
    kcal = kilocalorie~; eV = electron volt~; keV = kiloelectron volt~; MeV = megaelectron volt~;
    GeV = gigaelectron volt~; Pa = pascal~; hPa = hectopascal~; kPa = kilopascal~;
    MPa = megapascal~; psi PSI = pound~ per square inch; atm = atmosphere~; mbar = millibar~;
    mmHg = millimeter~ of mercury; mol = mole~; mmol = millimole~; IU = international unit~;
    mSv = millisievert~; lm = lumen~; ¢ = cent~
""")
# These are units only after a slash.
RATES = table("""
    d day = day; week = week; month mth = month; y year = year; hour = hour; minute = minute;
    second = second; night = night; person pp = person; head = head; user = user; seat = seat;
    share = share; unit = unit; item = item; barrel bbl = barrel; gallon = gallon; mile = mile;
    t ton = ton; tonne = tonne; liter litre = liter; pound = pound; dose = dose; in = inch
""")
# The main unit, and after a comma its hundredth.
CURRENCIES = table("""
    $ = dollar~, cent~; £ GBP = pound~, penny; € EUR = euro~, cent~; ¥ JP¥ JPY = yen;
    US$ USD = U S dollar~, cent~; C$ CA$ CAD = Canadian dollar~, cent~; R$ BRL = real, centavo~;
    A$ AU$ AUD = Australian dollar~, cent~; NZ$ NZD = New Zealand dollar~, cent~;
    HK$ HKD = Hong Kong dollar~, cent~; S$ SGD = Singapore dollar~, cent~; NT$ = Taiwan dollar~;
    MX$ MXN = Mexican peso~, centavo~; ₹ INR Rs Rs. = rupee~, paisa; CN¥ CNY RMB = yuan;
    ₩ KRW = won; ₽ = ruble~, kopek~; CHF = Swiss franc~, centime~; SEK = Swedish krona;
    NOK = Norwegian krone; DKK = Danish krone; PLN = zloty; ZAR = rand, cent~; AED = dirham~;
    ₺ = lira; ₪ ILS = shekel~; ₫ VND = dong; ฿ THB = baht; ₱ = peso~, centavo~; ₦ NGN = naira;
    ₴ UAH = hryvnia~; ₿ BTC = bitcoin
""")
PLURALS = table("""
    foot = feet; inch = inches; penny = pence; paisa = paise; real = reais; krona = kronor;
    krone = kroner
""")
SCALES = table("""
    k K = thousand; m M mn MM mln mil = million; b B bn Bn BN bln = billion; t T tn trn = trillion
""")
MONTHS = (
    *("January", "February", "March", "April", "May", "June", "July", "August"),
    *("September", "October", "November", "December"),
)
WEEKDAYS = table("""
    Mon = Monday; Tue Tues = Tuesday; Wed = Wednesday; Thu Thur Thurs = Thursday; Fri = Friday;
    Sat = Saturday; Sun = Sunday
""")
BEFORE_A_NAME = table("""
    Mr MR = Mister; Mrs MRS = Missus; Ms = Miz; Mx = Mix; Messrs = Messers; Mme = Madame;
    Mlle = Mademoiselle; Dr DR = Doctor; Drs = Doctors; Prof = Professor; Rev = Reverend;
    Fr = Father; Hon = Honorable; Rt = Right; Pres = President; Gov = Governor; Sen = Senator;
    Rep = Representative; Gen = General; Col = Colonel; Maj = Major; Capt = Captain;
    Lt = Lieutenant; Sgt = Sergeant; Cpl = Corporal; Pvt = Private; Adm = Admiral;
    Cmdr = Commander; Det = Detective; Insp = Inspector; Supt = Superintendent; Amb = Ambassador;
    Atty = Attorney; Mt = Mount; Ft = Fort
""")
BEFORE_A_NUMBER = table("""
    no = number; nos = numbers; vol = volume; vols = volumes; p pg = page; pp = pages;
    ch chap = chapter; sec sect = section; para = paragraph; art = article; fig = figure;
    figs = figures; eq = equation; ep = episode; op = opus; pt = part; ver = version;
    rev = revision; ref = reference; apt = apartment; ste = suite; rm = room; fl = floor;
    ext = extension; tel = telephone; c ca = circa; est = established; rte = route;
    min = minimum; max = maximum; b = born; d = died
""")
# These lead on to more, so their stop never ends a sentence.
LEADING = table("""
    e.g eg = for example; i.e ie = that is; vs = versus; cf = compare; viz = namely;
    a.k.a = also known as; approx = approximately; incl = including; excl = excluding;
    esp = especially; attn = attention; avg = average
""")
TRAILING = table("""
    etc = et cetera; Inc = Incorporated; Ltd = Limited; Corp = Corporation; Co = Company;
    Bros = Brothers; Jr = Junior; Sr = Senior; Esq = Esquire; Dept = Department; dept = department;
    Univ = University; Assn = Association; Govt = Government; govt = government;
    Intl = International; misc = miscellaneous; appt = appointment;
    Ph.D = P H D; B.Sc = B S C; M.Sc = M S C;
    Ave = Avenue; Blvd = Boulevard; Rd = Road; Ln = Lane; Hwy = Highway; Pkwy = Parkway;
    Sq = Square; Bldg = Building; ed = ed; eds = editors; ibid = ibid; Calif = California
""")
STREETS = table("""
    St Street = Street; Ave Av Avenue = Avenue; Blvd Boulevard = Boulevard; Rd Road = Road;
    Dr Drive = Drive; Ln Lane = Lane; Ct Court = Court; Pl Place = Place; Sq Square = Square;
    Pkwy Parkway = Parkway; Ter Terrace = Terrace; Cir = Circle; Way = Way
""")
COMPASS = table("""
    N = North; S = South; E = East; W = West; NE = Northeast; NW = Northwest; SE = Southeast;
    SW = Southwest
""")
STATES = table("""
    AL = Alabama; AK = Alaska; AZ = Arizona; AR = Arkansas; CA = California; CO = Colorado;
    CT = Connecticut; DE = Delaware; DC = D C; FL = Florida; GA = Georgia; HI = Hawaii; ID = Idaho;
    IL = Illinois; IN = Indiana; IA = Iowa; KS = Kansas; KY = Kentucky; LA = Louisiana; ME = Maine;
    MD = Maryland; MA = Massachusetts; MI = Michigan; MN = Minnesota; MS = Mississippi;
    MO = Missouri; MT = Montana; NE = Nebraska; NV = Nevada; NH = New Hampshire; NJ = New Jersey;
    NM = New Mexico; NY = New York; NC = North Carolina; ND = North Dakota; OH = Ohio;
    OK = Oklahoma; OR = Oregon; PA = Pennsylvania; RI = Rhode Island; SC = South Carolina;
    SD = South Dakota; TN = Tennessee; TX = Texas; UT = Utah; VT = Vermont; VA = Virginia;
    WA = Washington; WV = West Virginia; WI = Wisconsin; WY = Wyoming
""")
SLASHED = table("""
    and/or = and or; w/o = without; w/ = with; n/a = not applicable; c/o = care of; b/c = because;
    he/she s/he = he or she; him/her = him or her; his/her = his or her; yes/no = yes or no;
    either/or = either or; on/off = on off; true/false = true or false; km/h = kilometers per hour
""")
ADDRESS_MARKS = table("""
    . = dot; / = slash; \\ = backslash; : = colon; @ = at; - = dash; _ = underscore; & = and;
    ? = question mark; = = equals; # = hash; % = percent; + = plus; ~ = tilde; * = star
""")
SYMBOLS = table("""
    & = and; @ = at; # = hash; % = percent; ‰ = per mille; / ⁄ ∕ = slash; \\ = backslash; + = plus;
    = == === = equals; != ≠ !== = is not equal to; < = less than; > = greater than; − = minus;
    <= ≤ ⩽ = less than or equal to; >= ≥ ⩾ = greater than or equal to; ≈ ≅ ∼ = approximately;
    ± +/- +- = plus or minus; × = times; ÷ = divided by; √ = the square root of; ∑ = the sum of;
    ∫ = the integral of; ∈ = in; ∆ = delta; ∂ = partial; ° = degrees; § = section; §§ = sections;
    ¶ = paragraph; © = copyright; ® = registered; ™ = trademark; № = number; ♯ = sharp; ♭ = flat;
    → ⇒ ⟶ ➜ ➔ ↔ -> --> => = to; ← <- = from; ↑ = up; ↓ = down; && = and; ¢ = cents; ⌘ = command
""")
