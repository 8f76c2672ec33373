"""The English words that the motif rules know. `_` joins the words of a phrase."""


def _listed(text: str) -> frozenset[str]:
    return frozenset(entry.replace("_", " ") for entry in text.split())


STYLE_PHRASES = _listed("""
    in_the_style_of in_style_of in_the_manner_of art_style painting_style art_by artwork_by
""")

# Not here, because they describe things as often as styles: abstract, gothic, romantic, realistic.
MOVEMENTS = _listed("""
    abstract_art abstract_painting art_brut art_deco art_nouveau barbizon baroque bauhaus
    color_field_painting constructivism constructivist cubism cubist cubistic dadaism dadaist
    de_stijl divisionism dutch_golden_age expressionism expressionist expressionistic fauvism
    fauvist folk_art futurism hudson_river_school hyperrealism impressionism impressionist
    impressionistic impressionists jugendstil mannerism mannerist minimalism modernism naive_art
    neoclassicism neoimpressionism neoimpressionist op_art photorealism pointillism pointillist
    pop_art postimpressionism postimpressionist pre_raphaelite primitivism realism renaissance
    rococo romanticism shin_hanga suprematism suprematist surrealism surrealist surrealistic
    symbolist tenebrism tonalism ukiyo_e vienna_secession
""")

# Oil, ink, pencil, pastel, charcoal and canvas are also things that a picture can show.
MEDIA = _listed("""
    3d_render acrylic_on_canvas acrylic_painting aquatint brush_strokes brushstroke brushstrokes
    brushwork chalk_drawing charcoal_drawing charcoal_sketch chiaroscuro digital_art
    digital_painting drypoint etching fresco_painting gouache impasto in_acrylics in_fresco in_oils
    ink_drawing ink_on_paper ink_painting ink_wash linocut lithograph mezzotint oil_on_board
    oil_on_canvas oil_on_panel oil_paint oil_painting oil_pastel oil_sketch painterly
    pastel_drawing pastel_on_paper pencil_drawing pencil_sketch screen_print sfumato silkscreen
    tempera watercolor watercolors watercolour watercolours wood_block_print woodblock woodcut
""")

# "A painting of ..." opens with its medium; "a woman painting" and a painting on a wall do not.
PICTURES = _listed("""
    artwork collage drawing engraving fresco illustration mosaic mural painting pastel photo
    photograph print render sketch
""")
PICTURE_LINKS = _listed("depicting depicts featuring features of showing shows")

ARTICLES = _listed("a an the")
LINKING_WORDS = ARTICLES | _listed("""
    above across after against along among and at before behind below beside between by for from
    her his in into its near of off on or over s their through to under with
""")
# Titles made of these are phrases that anyone might write: "Portrait of a Young Woman".
GENERIC_TITLE_WORDS = LINKING_WORDS | _listed("""
    black blue brown gray green grey orange pink red white yellow large little old small young
    one two three four five seated sitting standing
    child children figure figures landscape life man men people portrait scene self still study
    view woman women
""")

NO_ARTIST = _listed("""
    anon anonymous artist_unknown n_a unidentified unidentified_artist unknown unknown_artist
    various various_artists
""")
NAME_ENDINGS = _listed(
    "the elder younger i ii iii iv jr sr and co company gmbh inc llc ltd sons studio studios"
)
# Other given names are left alone: John, Paul and Mary are more often a picture's subject.
FAMOUS_GIVEN_NAMES = _listed("""
    artemisia canaletto caravaggio donatello frida giorgione giotto hieronymus leonardo masaccio
    michelangelo raffaello raphael rembrandt tintoretto titian tiziano
""")

# Surnames that are ordinary words too. Those of up to three letters need no entry.
PLAIN_SURNAMES = _listed("""
    abbey abbot alley amber anchor angel angle apple arch archer arms arrow artist ashes
    aspen autumn bacon badger bailey baker bald ball banks banner barber bare bark barley barn
    baron barrel barrow bass bath battle beach beam bean bear beard beaver beech beer bell bellows
    bells bench bend berry best bill birch bird bishop black blade block blood bloom blossom blue
    blunt board boat bold bolt bond bone book boot booth borders bough bowl bowman boys bramble
    branch brand brass brewer briar brick bride bridge bridges bright broad brook brooks broom
    brothers brown brush buck bull bunch burn burns burrow bush butcher butler butter button cable
    cage camp candle cane cannon canon cape card cardinal carpenter carriage carrier carver case
    cash castle cave cedar chalk chamber chambers champion chance chapel chase cherry child china
    christian church circle clay clerk cliff close cloud clover coat collar collective colt
    constable cook cooper copper coral cord cork corn corner cotton couch court cove crane creek
    crest croft crook cross crouch crow crown crystal curl curry dale dance dancer dark dawn deacon
    dean dear deer dell department design diamond dine dove down downs drake draper drew driver
    drum duck duke dune dunes dutch dyer eagle earl early east eaves edge elder ember english
    estate fair falcon falls farmer feather fell fern ferry field fields finch fine finger fish
    fisher flag flame fleet flint flood flower flowers foot ford forest forester forge fort
    fortune foster fountain fowler frame frank free french friar friend frost fuller gable gale
    gallery games garden gardener garland gate gates gentle german gill glass glen glover gold
    golden good grace grand grant grass grave graves gray green grey groom group grove groves guard
    guest gull hail hair hale hall hammer hamlet hand harbor harbour hard hardy hare harp hart
    hatch haven hawk hays hazel head heart heath hedge hedges held helm heron high hill hills holly
    home honey hood hook hope hopper horn horse house hull hunt hunter iris iron ivory jade judge
    keys king kings kite knight lace lamb lamp lance land lane lantern large lark laurel lawn leaf
    light lily linden line link lion little lively lock locks lodge long lord love lover maiden
    major manor maple marble march marina marine mark marks marsh marshal martin mason mast
    master masters mead meadow meadows media merchant mill miller mills miner mist monk moody moon
    moor morning morrow moss mount mountain museum nest nettle night noble noon north nurse oaks
    ocean ochre olive orange orchard other page paint painter palm palmer paper parish park parks
    parrot partridge patch peace peach peacock peak pear pearl pepper pictures pier pierce pike
    pilgrim pine pink piper plain plant plum pole pond pool pope poppy port porter post potter
    press price priest prince quick rain rainbow ranger raven read reading reed reeds rice rich
    rider ridge ring rise river rivers road robin rock rocks rook root rope rose round rowan royal
    ruby rush russet rust sage sail sailor saint salmon salt sand sands sandy savage scarlet school
    seal sergeant settle shade sharp shell shepherd shield shields ship shore short silk silver
    singer skinner slate small smart smith snow south sparks sparrow spear spears speed spring
    springs spruce square squire stable staff stag stair stark star stars steel steep stern still
    stock stone stones storm story stout strand strange straw stream street strong studio summer
    summers swallow swan sweet swift sword tailor tanner team temple thatcher thistle thorn tide
    tiger tour tower towers town trail tree trout true turner twist vale valley vane veil vine
    vines violet wade wagon walker wall walls ward warden warren water waters wave weaver weed
    weeks weir well wells west whale wheat wheel wheeler whistler white wild will willow wind
    window wine wing winter winters wise wolf wood woods wool works workshop wren yard yellow young
""")
