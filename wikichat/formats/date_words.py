"""The date words of other languages, put into English, so that one set of patterns reads them all.

In the tables, spaces part the words for one thing, and a hyphen stands for any gap within a phrase.
"""

import re
import unicodedata
from functools import cache

from wikichat.formats.questions import STOPWORDS
from wikichat.formats.search_text import fold

MONTHS = "january february march april may june july august september october november december".split()  # noqa: SIM905
WEEKDAYS = "monday tuesday wednesday thursday friday saturday sunday".split()  # noqa: SIM905
MONTH_NAME = f"(?:{'|'.join(f'{month[:3]}(?:{month[3:]})?' for month in MONTHS)}|sept)(?![a-z])"
ORDINAL = r"(?:st|nd|rd|th|er|[º°]|-?го)?(?![\da-z])"
"""What may end the number of a day."""
LONGEST_PHRASE = 3

# German, French, Spanish, Italian, Portuguese, Dutch and Russian.
_MONTH_NAMES = (
    "januar jänner,februar,märz maerz,,mai,juni,juli,,,oktober okt,,dezember dez",
    "janvier janv,février févr,mars,avril avr,mai,juin,juillet juil,août,septembre,octobre,novembre,décembre",
    "enero ene,febrero,marzo,abril abr,mayo,junio,julio,agosto,septiembre,octubre,noviembre,diciembre dic",
    "gennaio,febbraio,marzo,aprile,maggio,giugno,luglio,agosto,settembre,ottobre,novembre,dicembre",
    "janeiro,fevereiro fev,março,abril,maio,junho,julho,agosto,setembro,outubro,novembro,dezembro",
    "januari,februari,maart mrt,,mei,juni,juli,augustus,,oktober,,",
    "январь,февраль,март,апрель,май,июнь,июль,август,сентябрь,октябрь,ноябрь,декабрь",
    "января,февраля,марта,апреля,мая,июня,июля,августа,сентября,октября,ноября,декабря",
    "январе,феврале,марте,апреле,мае,июне,июле,августе,сентябре,октябре,ноябре,декабре",
    "янв,фев,мар,апр,,июн,июл,авг,сен сент,окт,ноя нояб,дек",
)
_WEEKDAY_NAMES = (
    "montag,dienstag,mittwoch,donnerstag,freitag,samstag sonnabend,sonntag",
    "lundi,mardi,mercredi,jeudi,vendredi,samedi,dimanche",
    "lunes,martes,miércoles,jueves,viernes,sábado,domingo",
    "lunedì,martedì,mercoledì,giovedì,venerdì,sabato,domenica",
    "segunda-feira,terça-feira,quarta-feira,quinta-feira,sexta-feira,sábado,domingo",
    "maandag,dinsdag,woensdag,donderdag,vrijdag,zaterdag,zondag",
    "понедельник,вторник,среду,четверг,пятница пятницу,суббота субботу,воскресенье",
    "понедельника,вторника,среды,четверга,пятницы,субботы,воскресенья",
)
_OTHERS = {
    "day before yesterday": "vorgestern avant-hier anteayer altro-ieri anteontem eergisteren позавчера",
    "yesterday": "gestern hier ayer anoche ieri ontem gisteren gisteravond вчера",
    "today": "heute aujourd-hui ce-matin ce-soir hoy esta-mañana oggi stamattina hoje vandaag сегодня",
    "tomorrow": "morgen demain mañana domani amanhã завтра",
    "last": """letzte letzten letztes letzter vergangene vergangenen dernier dernière pasado pasada scorso
        scorsa passado passada vorig vorige afgelopen прошлый прошлой прошлом прошлую прошлое прошлых""",
    "this": """diese diesen dieses dieser diesem ce cette este esta questo questa neste nesta deze dit этой
        этом""",
    "next": """nächste nächsten nächstes nächster prochain prochaine próximo próxima prossimo prossima volgend
        volgende следующий следующей следующем следующую следующее""",
    "days": "tagen jours días giorni dagen день дня дней",
    "week": "woche semaine semana settimana неделя неделе неделю",
    "weeks": "wochen semaines semanas settimane weken недели недель",
    "weekend": "wochenende week-end fin-de-semana fine-settimana fim-de-semana выходных",
    "month": "monat mois mes mese maand месяц месяце",
    "months": "monaten meses mesi maanden месяца месяцев",
    "ago": "fa atrás geleden назад",
}
_ROMANCE_HOMONYMS = frozenset({"hier", "ayer", "hoy", "mardi", "domingo", "mars", "marco", "mayo", "julio"})
"""Dates in French, Spanish or Portuguese, but other things in English, German or Dutch."""
_NEVER_SURE = frozenset({"morgen", "manana", "среду", "среды", "марта", "augustus"})
"""Also morning, environment and names."""
_ROMANCE = """
je j ai tu il elle on nous avons est etait fait passe qu que quoi quel quelle qui le la les l un une du des de
d et en au pour avec dans mon ma mes soir matin depuis hice hicimos paso fue es el los las del al y por para
con mi mis una como donde cual quien desde o eu fiz foi no na em com meu minha
"""
_GERMANIC = """
ich du wir es ist war sind habe hat steht gibt was wie wo wer warum der die das den dem des ein eine und nicht
mit von zu im auf uber mein meine ik je we is staat heb wat hoe waar de het een en niet met van op mijn
"""
_WORDS = re.compile(r"([^\W\d_]+)")
_ADJECTIVE_AFTER = rf"\b(weekend|week|month|{'|'.join(WEEKDAYS)}) (last|next)\b(?! week| month)"


def in_english(text: str, *, guessing: bool = False) -> str:
    """Folded. A word with another meaning stays as it is unless the text settles it, or when `guessing`."""
    pieces = _WORDS.split(folded := fold(unicodedata.normalize("NFC", text)))
    glossary, beginnings = _glossary()
    words = pieces[1::2]
    if beginnings.isdisjoint(words):
        return folded
    romance = _romance_lead(set(words))
    for at in range(1, len(pieces), 2):
        word = pieces[at]
        if word not in beginnings:
            continue
        if word in _ROMANCE_HOMONYMS or word in _NEVER_SURE:
            likelihood = 0 if word in _NEVER_SURE else romance
            if not (likelihood > 0 or (guessing and likelihood == 0) or _is_in_a_date(pieces, at)):
                continue
        for end in range(min(at + 2 * LONGEST_PHRASE - 1, len(pieces) - 1), at, -2):
            if english := glossary.get("-".join(pieces[at:end:2])):
                pieces[at:end] = [english, *[""] * (end - at - 1)]
                break
    return re.sub(_ADJECTIVE_AFTER, r"\2 \1", "".join(pieces))


def may_be_a_name(text: str) -> bool:
    """Whether it has a capital on a word such as Mars, which as a month is written without one."""
    return any(word.istitle() and word.lower() in _ROMANCE_HOMONYMS for word in _WORDS.findall(text))


def _romance_lead(words: set[str]) -> int:
    """How many more of these are common in French, Spanish or Portuguese than in English, German or Dutch."""
    return len(words.intersection(_ROMANCE.split())) - len(words & STOPWORDS.union(_GERMANIC.split()))


def _is_in_a_date(pieces: list[str], at: int) -> bool:
    """As in "15 de mayo" or "15 mars 2026"."""
    before, after = "".join(pieces[max(at - 3, 0) : at]), pieces[at + 1]
    return bool(re.search(r"\d de \||\d(?:er)?\W\|\W\d{4}", f"{before}|{after}"))


@cache
def _glossary() -> tuple[dict[str, str], frozenset[str]]:
    """The English for each folded phrase, and the words that begin one."""
    entries = list(_OTHERS.items())
    for english, languages in ((MONTHS, _MONTH_NAMES), (WEEKDAYS, _WEEKDAY_NAMES)):
        entries += [entry for names in languages for entry in zip(english, names.split(","), strict=True)]
    glossary = {phrase: english for english, phrases in entries for phrase in fold(phrases).split()}
    return glossary, frozenset(phrase.partition("-")[0] for phrase in glossary)
