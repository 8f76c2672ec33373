"""What a reader should know about how a run was made, beside its verdict."""

from collections.abc import Iterator, Sequence

from arena_bench.audit.audit import Audit
from arena_bench.collection.artwork import Artwork
from arena_bench.errors import some
from arena_bench.protocol.artists import Artists, alias_option, spelling_key
from arena_bench.reports.telling.terms import Terms


def notes_on(audit: Audit) -> Iterator[str]:
    settings, works, plan = audit.settings, audit.artworks, audit.plan
    if settings.early_stop and audit.settled is None and not audit.is_capped:
        yield "Each selected case was judged on all of its images: an early stop needs every case."
    terms = Terms(works, {})
    duelled = {work for metric in plan.scales for work in plan.roster(metric)}
    if short := [w.id for w in works if w.id in duelled and len(set(w.motifs)) < settings.rounds]:
        yield f"Some motifs are used twice in a duel, for lack of more: {terms.works(short)}."
    yield from notes_on_collection(works, plan.schedule.artists)
    if untitled := [work.id for work in works if not work.title]:
        yield f"Prompts give only the artist's name for untitled works: {terms.works(untitled)}."
    for waiver in settings.waivers:
        names = filter(None, (waiver.artwork, waiver.defender))
        waived = " against ".join(terms.work(n) if terms.artist_of(n) else n for n in names)
        if waiver.metric:
            yield (
                f"The waiver of {waived} covers only its Entry Trial and duels by {waiver.metric}. "
                "Remove `metric` from it to waive the leak."
            )
        else:
            yield f"Waived, and not in the overall rate: {waived} ({waiver.reason})."


def notes_on_collection(works: Sequence[Artwork], artists: Artists) -> Iterator[str]:
    # A layout is taken on the user's word, so they must be able to see that it is the wrong one.
    if named := next((work for work in works if work.from_file_name and work.title), None):
        yield (
            f"Titles and artists come from file names: {named.path.name} is read as "
            f"“{named.title}” by {named.artist}. If those are swapped, change `layout`."
        )
    yield from _notes_on_motifs(works)
    yield from _notes_on_artists(artists)


def _notes_on_motifs(works: Sequence[Artwork]) -> Iterator[str]:
    terms = Terms(works, {})
    if chosen := [work.id for work in works if work.chosen_motifs]:
        yield (
            f"CLIP chooses the motifs of {len(chosen)} work(s) from a bundled list of "
            f"model-written scenes: {terms.works(chosen)}. "
            "They may miss what a picture shows. "
            "`arena-bench motifs` writes them to motifs.json for you to edit."
        )
    if untried := [work.id for work in works if not work.motifs]:
        yield (
            f"{len(untried)} work(s) have no motifs, and so no rounds and no Silent Trial: "
            f"{terms.works(untried)}. `arena-bench motifs` chooses some offline."
        )


def _notes_on_artists(artists: Artists) -> Iterator[str]:
    """Who was taken for whom, with the option that says otherwise."""
    spellings: dict[str, set[str]] = {}
    for name, artist in artists.names.items():
        spellings.setdefault(artist, set()).add(name)
    if merged := [" = ".join(sorted(names)) for names in spellings.values() if len(names) > 1]:
        short = (n for n, key in artists.keys.items() if key != spelling_key(n))
        remedy = next((f" To keep a name apart, add {alias_option(n, n)}." for n in short), "")
        yield f"Taken as one artist: {some(merged)}.{remedy}"
    if alike := artists.lookalikes():
        yield (
            f"Taken as two artists, though their names are alike: {some(map(' / '.join, alike))}. "
            f"To make a pair one artist, add an option such as {alias_option(*min(alike))}."
        )
