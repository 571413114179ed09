"""Whether the word after a number is what it counts, and of which gender.

Endings decide, and the lists hold the common words that endings get wrong.
"""

import re

from voicebooth.reading.number_rules.spanish.words import Form

_NOT_NOUNS = """
a al ante bajo con contra de del desde durante e en entre hacia hasta mediante para por según sin
sobre tras versus vs y o u ni pero sino que qué como cómo cuando donde mientras porque pues si sí
no ya aunque el la lo los las le les me te se nos os un una uno unos unas mi mis tu tus su sus
este esta esto estos estas ese esa eso esos esas aquel aquellos aquellas él ella ellos ellas yo
nosotros vosotros ustedes nuestros nuestras todos todas muchos muchas algunos algunas varios
varias otros otras ambos ambas cada más menos muy tan también tampoco solo sólo antes después
entonces además apenas jamás quizás atrás gracias frente ayer hoy aquí allí ahí así ahora luego
siempre nunca casi arriba abajo dentro fuera respecto igual elevado barra arroba coma guion dos
tres seis es era fue son está estaba hay había hubo ha han he has eres tienes puedes debes
tiene tenía tuvo va iba puede debe dice dijo hace hizo da sale sigue viene queda gana pierde
significa equivale indica representa corresponde muestra contiene incluye permite vale cuesta
trata empieza comienza termina abre cierra llega pasa parece lleva sea será sería
"""
# After these a number is a name, and counts nothing.
_LABELS = """
número página capítulo artículo apartado sección tomo volumen versión nivel fase paso figura tabla
línea ruta canal sala aula habitación puerta planta piso portal andén vía grupo tipo opción
pregunta ejercicio tema lección episodio temporada jornada kilómetro modelo serie
fórmula vuelo anexo punto zona clase categoría talla tecla dorsal top windows pulse marque
"""
_FEMININE = """
vez mujer noche tarde calle clase parte gente fuente frase llave nave nube carne leche muerte
mente suerte torre base fase sede red pared ley luz voz cruz paz nuez raíz nariz actriz matriz
cicatriz flor labor piel miel sal cal col señal cárcel catedral sucursal capital vocal postal
imagen razón sartén mano foto moto radio tribu madre ave corriente serpiente variable variante
clave fiebre liebre superficie especie serie índole hélice pirámide crisis tesis dosis hipótesis
vacante patente constante sangre víctima lágrima tablet web app suite multinacional editorial
"""
_MASCULINE = """
día mapa planeta cometa problema tema sistema programa idioma clima poema esquema drama diploma
dilema síntoma fantasma lema teorema emblema enigma aroma pijama panorama trauma telegrama diagrama
crucigrama tranvía sofá papá papa cura guardia policía guía atleta poeta pirata astronauta colega
idiota lempira balboa córdoba avión camión guion guión gorrión escorpión anfitrión bastión embrión
sarampión ion aluvión pion ataúd laúd alud análisis águila aula alma arma área hacha hada ala acta
agua tequila koala gorila panda dálmata giga mega tera
"""
_FEMININE_IN_ISTA = "lista pista revista entrevista vista conquista autopista arista"
_NOUNS_LIKE_VERBS = "gramos tramos ramos reclamos préstamos extremos remos racimos primos mínimos"
_NOUNS_LIKE_VERBS += " céntimos décimos máximos últimos próximos centésimos"
NOT_NOUNS, LABELS, _FEMININES, _MASCULINES = (
    frozenset(words.split()) for words in (_NOT_NOUNS, _LABELS, _FEMININE, _MASCULINE)
)


def is_noun(word: str, *, plural: bool) -> bool:
    word = word.lower()
    if (len(word) < 3 and word != "té") or word in NOT_NOUNS:
        return False
    if word.endswith(("amos", "emos", "imos")):
        return word in _NOUNS_LIKE_VERBS.split() or word.endswith("gramos")
    if plural:
        return word.endswith("s")
    return not re.search(r"(?:ó|[aei]rá|aba|aron|ieron|...mente)$", word) or word == "sílaba"


def gender(noun: str) -> Form:
    noun = noun.lower()
    singulars = {noun, noun.removesuffix("s"), noun.removesuffix("es")}
    singulars |= {re.sub("ces$", "z", noun), re.sub("ones$", "ón", noun)}
    singulars |= {noun.replace("imágenes", "imagen")}
    if singulars & _FEMININES:
        return Form.FEMININE
    # "Un aula" is feminine all the same: "doscientas aulas".
    if re.fullmatch(r"h?[aá]\w+as", noun) and noun not in ("atletas", "astronautas", "aromas"):
        return Form.MASCULINE if noun.endswith("istas") and "autop" not in noun else Form.FEMININE
    if singulars & _MASCULINES:
        return Form.MASCULINE
    if re.search(r"istas?$", noun) and not singulars & set(_FEMININE_IN_ISTA.split()):
        return Form.MASCULINE
    feminine = re.search(r"(?:as?|ión|iones|[dt]ad(?:es)?|tud(?:es)?|umbres?|itis)$", noun)
    return Form.FEMININE if feminine else Form.MASCULINE
