"""The words that give a person's name its shape, each as `name_key` spells it."""


def _listed(text: str) -> frozenset[str]:
    return frozenset(text.split())


PARTICLES = _listed("""
    af al d da dal dalla das de degli dei del dell della den der des di do dos du el l la le ten ter
    van vander von zu
""")
# They join the parts of one surname: "Goya y Lucientes", "Wright of Derby".
SURNAME_LINKS = _listed("y i of")
GENERATIONS = _listed("elder younger jr sr junior senior ii iii iv")
HONOURS = _listed("sir dame lord lady baron bt bart om ch ra pra ara cbe obe mbe kbe dbe")
# A name with one of these is a firm's or a group's, or says who did not make the work.
NOT_ONE_PERSON = _listed("""
    and et und associates bros brothers co company corp corporation gmbh inc incorporated limited
    llc llp ltd partners plc sons studio studios
    after attributed circle follower imitator manner school workshop
""")
NATIONALITIES = _listed("""
    american australian austrian belgian british canadian chinese czech danish dutch english finnish
    flemish french german greek hungarian indian irish italian japanese korean mexican
    netherlandish norwegian polish portuguese russian scottish spanish swedish swiss ukrainian
""")
# Each is a given name and a surname, so Thomas Henry need not be Henry Thomas.
GIVEN_OR_SURNAMES = _listed("""
    adam albert alexander allan allen andre anthony antoine arnold arthur barry benjamin bernard
    bruce charles claude clement craig daniel david dennis douglas duncan edward elliott francis
    francois frank franz friedrich george gerard gilbert gordon graham grant harvey henri henry
    herbert hermann howard hubert jackson jacob jacques james jean john jordan joseph keith kelly
    laurent lawrence leon leonard leslie lewis lloyd louis marc marie mark martin michael michel
    mitchell morgan morris nelson nicolas norman oliver otto owen patrick paul peter philip pierre
    raymond richard robert roger ross russell ryan samuel scott simon spencer stanley stewart
    stuart taylor thomas victor vincent wallace walter warren werner william wilson
    chen han he hu huang jiang jin kim lee li lin liu lu ma song sun tang wang wei wu xu yan yang ye
    yi yu zhang zhao zheng zhou zhu
""")
# Masters known by one name, with the word that tells their full name from a namesake's.
KNOWN_BY_ONE_NAME = {
    "caravaggio": "merisi",
    "duccio": "buoninsegna",
    "giotto": "bondone",
    "leonardo": "vinci",
    "michelangelo": "buonarroti",
    "raphael": "sanzio",
    "rembrandt": "rijn",
    "titian": "vecellio",
}
