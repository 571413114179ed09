import re

import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from tests.support.readings import is_read_as, public_cases, readings, unread
from tests.support.values.es import same_value, values
from voicebooth.reading.number_rules.spanish import spell

AGREEMENT = {
    "1 gato, 1 casa, 1 día y 1 vez": "un gato, una casa, un día y una vez",
    "21 peces y 31 mujeres": "veintiún peces y treinta y una mujeres",
    "200 personas y 200 aviones": "doscientas personas y doscientos aviones",
    "500 mil personas": "quinientas mil personas",
    "21.000 euros": "veintiún mil euros",
    "1.000.000 habitantes": "un millón de habitantes",
    "200.200.000 libras": "doscientos millones doscientas mil libras",
    "1 o 2 horas": "una o dos horas",
    "1 de cada 3 mujeres": "una de cada tres mujeres",
    "1 importante decisión": "una importante decisión",
    "el número 1 mundial": "el número uno mundial",
    "Solo queda 1.": "Solo queda uno.",
    "en 1991 fuimos": "en mil novecientos noventa y uno fuimos",
}
NUMBERS = {
    "1.250,5": "mil doscientos cincuenta coma cinco",
    "1,250.5": "mil doscientos cincuenta punto cinco",
    "1,500 personas": "mil quinientas personas",
    "42,195 km": "cuarenta y dos coma ciento noventa y cinco kilómetros",
    "es .5 en los '90": "es cero punto cinco en los noventa",
    "3'5 kilos": "tres coma cinco kilos",
    "0,05 y 007": "cero coma cero cinco y cero cero siete",
    "la 3.ª vez, el 21%": "la tercera vez, el veintiuno por ciento",
    "el 1º piso y la 5ta avenida": "el primer piso y la quinta avenida",
    "el 40.º aniversario": "el cuadragésimo aniversario",
    "1/2 taza y ¾ de kilo": "media taza y tres cuartos de kilo",
    "1½ cucharadas": "una cucharada y media",
    "Ley 39/2015": "Ley treinta y nueve barra dos mil quince",
    "120/80 mmHg": "ciento veinte sobre ochenta milímetros de mercurio",
    "ganó 3-1 con un 4-4-2": "ganó tres a uno con un cuatro, cuatro, dos",
    "entre 3-4 días": "entre tres y cuatro días",
    "de 5 a -3": "de cinco a menos tres",
    "7 - 2 = 5": "siete menos dos igual a cinco",
    "10⁻³ g": "diez elevado a menos tres gramos",
    "Dijo que no. 3 veces.": "Dijo que no. Tres veces.",
}
DATES_AND_TIMES = {
    "el 3/5/2027 a las 9:30": "el tres de mayo de dos mil veintisiete a las nueve y treinta",
    "2024-03-01": "primero de marzo de dos mil veinticuatro",
    "12/25/2024": "veinticinco de diciembre de dos mil veinticuatro",
    "el 25/12": "el veinticinco de diciembre",
    "a las 01:00": "a la una",
    "a las 20:05": "a las veinte cero cinco",
    "a la 1:15 p. m. Luego sale.": "a la una y quince de la tarde. Luego sale.",
    "de 9:00-14:00 h": "de nueve a catorce horas",
    "en 2:01:39": "en dos horas, un minuto y treinta y nueve segundos",
    "escala 1:50": "escala uno a cincuenta",
}
MONEY_AND_UNITS = {
    "Cuesta 1.250,75 €": "Cuesta mil doscientos cincuenta euros con setenta y cinco",
    "3,5 kilos por $21": "tres coma cinco kilos por veintiún dólares",
    "$500 pesos o $20-30": "quinientos pesos o veinte a treinta dólares",
    "$25,000 MXN": "veinticinco mil pesos mexicanos",
    "0,99 € y 21 £": "noventa y nueve céntimos y veintiuna libras",
    "5 M€": "cinco millones de euros",
    "1,659 €/l": "uno coma seiscientos cincuenta y nueve euros por litro",
    "4,51/s": "cuatro coma cincuenta y uno por segundo",
    "120 km/h y 50 m²": "ciento veinte kilómetros por hora y cincuenta metros cuadrados",
    "30s en los 80s": "treinta segundos en los ochenta",
    "a 5º C en Mayor 5, 3º C": "a cinco grados centígrados en Mayor cinco, tercero C",
    "-5 ºC": "menos cinco grados centígrados",
    "300 ha de bosque": "trescientas hectáreas de bosque",
    "En 2020 ha subido": "En dos mil veinte ha subido",
}
NAMES_AND_ADDRESSES = {
    "siglos XIX y XXI": "siglos diecinueve y veintiuno",
    "Felipe VI, Isabel II y Luis XIV": "Felipe sexto, Isabel segunda y Luis catorce",
    "la II Guerra Mundial": "la segunda Guerra Mundial",
    "C/ Mayor, n.º 5, 3.º izq.": "Calle Mayor, número cinco, tercero izquierda.",
    "ana_1@correo.es": "ana guion bajo uno arroba correo punto es",
    "ejemplo.com/ayuda": "ejemplo punto com barra ayuda",
    "al 912 345 678": "al nueve uno dos, tres cuatro cinco, seis siete ocho",
    "v2.10.1": "versión dos punto diez punto uno",
    "El Sr. Gil y la Dra. Paz": "El Señor Gil y la Doctora Paz",
    "en EE. UU. y en EE.UU. Fin.": "en Estados Unidos y en Estados Unidos. Fin.",
    "pág. 21, núm. 4, etc.": "página veintiuno, número cuatro, etcétera.",
    "**Nota:** I+D y/o niños/as 😀.": "Nota: I más D y o niños o niñas.",
}
PROSE = [
    "Mi amigo y yo vi mix di civil.",
    "YO VI ESO",
    "Plan B, vitamina C, rayos X y talla XL.",
    "Se fue al mar. Luego vino el sol.",
    "—¿Quién es? —dijo J. I. Pérez.",
]
PIECES = [
    *"0129,.:/-+$€%°ºª'#_*^~=<>@ ½²٣①Ⅳ",
    *("9" * 30, "000", " de mayo", "pm", " h", " km", "siglo ", "XX", "Sr.", "EE. UU.", ".com"),
]
CASES = AGREEMENT | NUMBERS | DATES_AND_TIMES | MONEY_AND_UNITS | NAMES_AND_ADDRESSES


@pytest.mark.parametrize(("text", "spoken"), CASES.items())
def test_text_is_spelt_as_people_say_it(text, spoken):
    assert spell(text) == spoken


@pytest.mark.parametrize("text", PROSE)
def test_ordinary_prose_is_left_as_typed(text):
    assert spell(text) == text


def test_the_outside_readings_are_right(shared_data):
    rows = readings(shared_data, "es")
    assert rows
    assert [text for _, text, pattern in rows if not is_read_as(spell(text), pattern)] == []


def test_no_public_case_is_left_unread_or_given_a_wrong_value(shared_data):
    cases = [(text, spell(text), theirs) for text, theirs in public_cases(shared_data, "es")]
    assert cases
    assert [case for case in cases if unread(case[1]) or not same_value(*case)] == []


@pytest.mark.parametrize(
    ("written", "right", "wrong"),
    [
        ("1.250", "mil doscientas cincuenta", "uno punto doscientos cincuenta"),
        ("3,05", "tres coma cero cinco", "tres coma cinco"),
        ("-4", "menos cuatro", "cuatro"),
        ("3/7", "tres séptimos", "tres, siete"),
        ("0,20 €", "veinte céntimos", "veinte euros"),
        ("7 millones", "siete millones", "siete mil"),
        ("2 de junio", "dos de junio", "dos de julio"),
        ("42", "cuadragésimo segundo", "42"),
    ],
)
def test_the_check_of_values_tells_a_wrong_value_from_a_right_one(written, right, wrong):
    assert same_value(written, right, [])
    assert not same_value(written, wrong, [])
    assert not same_value(written, wrong, [right])


@given(st.integers(0, 10**15), st.sampled_from(["", " casas", " gatos", " €"]))
def test_an_amount_is_read_back_as_the_same_value(amount, noun):
    assert values(spell(f"Son {amount:,}{noun}".replace(",", "."))) == [amount]


@settings(max_examples=150)
@given(st.lists(st.sampled_from(PIECES) | st.characters()).map("".join))
def test_any_jumble_is_read_whole_and_only_once(text):
    spoken = spell(text)
    assert unread(spoken) == []
    assert spell(spoken) == spoken


@given(st.lists(st.sampled_from([*PIECES, " perro ", " azul "])).map("".join))
def test_no_word_is_dropped(text):
    assert re.findall("perro|azul", spell(text).lower()) == re.findall("perro|azul", text)


def test_a_number_too_long_to_name_is_read_digit_by_digit():
    assert spell("7" * 5000).split() == ["siete"] * 5000
