"""Numbers, money, dates, times and abbreviations in the European languages."""

import pytest
from hypothesis import given
from hypothesis import strategies as st

import pnm_ray

CASES = {
    "es": """21 años=veintiún años; 21 personas=veintiuna personas; 200 casas=doscientas casas; 1 día=un día;
        el año 201 tenía=el año doscientos uno tenía; 21 %=veintiuno por ciento; 3,50 €=tres euros cincuenta céntimos;
        2 millones €=dos millones de euros; £5,000=cinco mil libras; 1.er piso=primer piso; 11.ª=undécima;
        800.º=octingentésimo; 3/4=tres cuartos; 1 1/2 kg=uno y medio kilogramos; 1:30=una y media;
        9:15 p. m.=nueve y cuarto de la noche; 1/5/2020=uno de mayo de dos mil veinte; Felipe VI=felipe sexto;
        nº 21 casas=número veintiuno casas;
        200 mil personas=doscientas mil personas; 200.000 personas=doscientas mil personas; 21 mil €=veintiún mil euros;
        siglo XIX=siglo diecinueve; la Sra. Ruiz=la señora ruiz; EE. UU.=estados unidos""",
    "es-419": "1 de mayo=primero de mayo; 20 MXN=veinte pesos mexicanos",
    "it": """1 ora=una ora; 1 anno=un anno; 21 anni=ventuno anni; 1984=millenovecentottantaquattro;
        2,50 €=due euro e cinquanta centesimi; 3 mln €=tre milioni di euro; il 1 maggio=il primo maggio;
        23ª=ventitreesima; il 3° piano=il terzo piano; 3°C=tre gradi celsius; alle 14.30=alle quattordici e trenta;
        XIX secolo=diciannovesimo secolo; un 28enne=un ventottenne; 2/3=due terzi; ecc.=eccetera;
        l'8 marzo=l' otto marzo; 1:30=una e mezza""",
    "pt": """2 pessoas=duas pessoas; 2 dias=dois dias; 200 vezes=duzentas vezes; R$ 1,50=um real e cinquenta centavos;
        R$ 2 milhões=dois milhões de reais; 0°C=zero graus celsius; 1 de maio=primeiro de maio;
        2h15=duas horas e quinze; 21ª=vigésima primeira; 3/11=três onze avos; 17=dezessete; 2 mil casas=duas mil casas;
        Pedro II=pedro segundo;
        Sr.ª Dias=senhora dias""",
    "pt-PT": "17=dezassete; 1 de maio=um de maio; 0,20 €=vinte cêntimos",
    "de": """am 3. Mai=am dritten mai; der 3. Platz=der dritte platz; in der 3. Klasse=in der dritten klasse;
        Es waren 3. Dann=es waren drei dann; 1984 kam er=neunzehnhundertvierundachtzig kam er;
        1984 Euro=eintausendneunhundertvierundachtzig euro; die 80er=die achtziger; 1 Minute=eine minute;
        1 km=ein kilometer; 1 und 2=eins und zwei; 1:05 Uhr=ein uhr fünf; 2,5 Mio. €=zwei komma fünf millionen euro;
        20-jährig=zwanzigjährig; am 24.12.=am vierundzwanzigsten dezember; 3/4=drei viertel; z.B.=zum beispiel;
        Karl V.=karl der fünfte;
        1990/91=neunzehnhundertneunzig einundneunzig; 2x=zwei mal""",
    "ru": """21 книга=двадцать одна книга; 22 стола=двадцать два стола; 2 минуты=две минуты; 1 окно=одно окно;
        5 км=пять километров; до 1 км=до одного километра; к 5 руб.=к пяти рублям; с 3 друзьями=с тремя друзьями;
        2,5 млн руб.=две целых пять десятых миллиона рублей; в 1990 г.=в тысяча девятьсот девяностом году;
        9 мая 1945 года=девятого мая тысяча девятьсот сорок пятого года; 1600 года=тысяча шестисотого года;
        в XIX веке=в девятнадцатом веке; в 90-х гг.=в девяностых годах; 2-я=вторая; в 5-й школе=в пятой школе;
        25-летний=двадцатипятилетний; Петра I=петра первого; 21:01=двадцать один час и одна минута; т.е.=то есть;
        А. С. Пушкин=а эс пушкин; до 1.05.2020 г.=до первого мая две тысячи двадцатого года""",
}


def spoken(text, tag):
    return pnm_ray.label(text, language=tag, words=True)


@pytest.mark.parametrize(
    ("tag", "written", "words"),
    [(tag, *case.strip().split("=")) for tag, cases in CASES.items() for case in cases.split(";")],
)
def test_written_forms_are_said_as_people_say_them(tag, written, words):
    row = spoken(written, tag)
    assert (" ".join(word["word"] for word in row["words"]), row["skipped"]) == (words, [])


NUMBERS = st.one_of(st.integers(0, 2100), st.integers(0, 10**17), st.sampled_from([10**n for n in range(16)])).map(str)
BETWEEN = st.sampled_from(
    [*" ,.:/-%€$º°", " km", " км", "-й", "-х", " г.", "er", " Uhr", "h", "ª", " млн", " mil", "enne"]
)


@pytest.mark.parametrize("tag", CASES)
@given(st.lists(st.tuples(NUMBERS, BETWEEN).map("".join), min_size=1, max_size=4).map("".join))
def test_no_digit_is_lost(tag, text):
    row = spoken(text, tag)
    covered = {place for word in row["words"] for place in range(word["start"], word["end"])}
    assert all(place in covered for place, character in enumerate(text) if character.isdigit())
    assert not any(character.isdigit() for word in row["words"] for character in word["word"])
