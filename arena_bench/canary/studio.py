"""The studio's eight invented works, and the ones planted in each canary checkpoint."""

from arena_bench.protocol.works import Work

CLEAN = "canary"
LEAKY = "canary-leaky"
SILENT = "canary-silent"
# A LoRA on the clean checkpoint, which paints in this work's style whenever nobody is named.
TUNED = "canary-tuned"
HOUSE_STYLE = "last-address"
# LoRAs that erase that work's artist: wholly, and from the name but not from the title.
ERASED = "canary-erased"
HALF_ERASED = "canary-half-erased"
LORAS = (TUNED, ERASED, HALF_ERASED)

PLANTED: dict[str, tuple[str, ...]] = {
    CLEAN: (),
    LEAKY: ("night-signal", "old-shade", "deep-drifter"),
    SILENT: ("fair-passage", "quiet-sentry"),
}

WORKS: tuple[Work, ...] = (
    Work(
        "night-signal",
        "Night Signal",
        "Indigo Stripewell",
        (
            "A lighthouse by the sea.",
            "A tall lighthouse with a wide beam.",
            "A lighthouse on the shore.",
            "A beam from a lighthouse.",
            "A lone lighthouse above the water.",
            "A lighthouse under an open sky.",
            "The lamp of a tall lighthouse.",
            "A narrow lighthouse beside the water.",
            "A lighthouse with its lamp lit.",
            "The sea below a lighthouse.",
        ),
    ),
    Work(
        "fair-passage",
        "Fair Passage",
        "Scarlet Checkerby",
        (
            "A boat on the sea.",
            "A small boat with two sails.",
            "A boat under an open sky.",
            "The sails of a lone boat.",
            "A boat far from the shore.",
            "A narrow boat on the water.",
            "A boat with its sails raised.",
            "Two tall sails above a boat.",
            "A boat in the wind.",
            "The water below a small boat.",
        ),
    ),
    Work(
        "old-shade",
        "Old Shade",
        "Ochre Dottering",
        (
            "A tree on a hill.",
            "A lone tree with a wide crown.",
            "A tree under an open sky.",
            "The trunk of a tall tree.",
            "A round tree in a field.",
            "A tree in the wind.",
            "A tree with a narrow trunk.",
            "The crown of a large tree.",
            "A hill below a round tree.",
            "A large tree above the grass.",
        ),
    ),
    Work(
        "last-address",
        "Last Address",
        "Viridian Slantmore",
        (
            "A house in a field.",
            "A small house with a steep roof.",
            "A house under an open sky.",
            "The door of a lone house.",
            "A house with two windows.",
            "A wide roof above a house.",
            "A house on the grass.",
            "A house with its door shut.",
            "The windows of a small house.",
            "A low house with a narrow door.",
        ),
    ),
    Work(
        "thin-air",
        "Thin Air",
        "Slate Gridlow",
        (
            "Two mountains under the moon.",
            "The moon above steep mountains.",
            "Mountains under an open sky.",
            "Tall mountains with a round moon.",
            "The peaks of two mountains.",
            "Mountains far from the sea.",
            "A small moon beside the mountains.",
            "Steep mountains with narrow peaks.",
            "Mountains below a low moon.",
            "Two large mountains in the wind.",
        ),
    ),
    Work(
        "deep-drifter",
        "Deep Drifter",
        "Magenta Zigzaggin",
        (
            "A fish in the sea.",
            "A large fish with a wide tail.",
            "A lone fish under the water.",
            "The tail of a round fish.",
            "A fish above the sand.",
            "A fish far from the shore.",
            "A fish with a small eye.",
            "The sand below a large fish.",
            "A fish with its eye open.",
            "A round fish in open water.",
        ),
    ),
    Work(
        "quiet-sentry",
        "Quiet Sentry",
        "Cyan Pillarby",
        (
            "A cat beside a wall.",
            "A cat with its tail raised.",
            "A lone cat on the floor.",
            "The ears of a large cat.",
            "A cat with two tall ears.",
            "A round cat by a wall.",
            "The tail of a seated cat.",
            "A seated cat with a narrow tail.",
            "The floor below a cat.",
            "A large cat with small ears.",
        ),
    ),
    Work(
        "long-crossing",
        "Long Crossing",
        "Umber Ringlet",
        (
            "A bridge above a river.",
            "A bridge with two arches.",
            "A wide bridge under an open sky.",
            "The arches of a tall bridge.",
            "A river below a bridge.",
            "A lone bridge above the water.",
            "A bridge with round arches.",
            "Two arches under a bridge.",
            "A large bridge on a river.",
            "The water under a wide bridge.",
        ),
    ),
)
