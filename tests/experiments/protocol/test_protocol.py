import pytest
import tomlkit
from hypothesis import given
from hypothesis import strategies as st

from experiments.protocol.cue_settings import Cue
from experiments.protocol.files import BUILT_IN, parse_protocol, read_whole_protocol
from highlighter import InputError

BASE = 'based_on = "roads2016"\n'


@pytest.mark.parametrize("name", BUILT_IN)
def test_each_built_in_is_written_out_whole_with_the_papers_cue(name):
    text = read_whole_protocol(name)
    protocol = parse_protocol(text, name)
    assert "based_on" not in text
    assert protocol.name == name
    others = "contrast", "spread", "colour", "overlay", "lesions", "predicted", "radiology"
    others += ("practice-cues",)
    has_papers_cue = protocol.cue == Cue(remove_on_hit=protocol.cued_count > 0)
    assert has_papers_cue == (name not in others)


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("[cue]\nsd_dge = 1", "'cue.sd_dge' is not a setting. Did you mean 'sd_deg'"),
        ("[judgement]\nkyes = []", "'judgement.kyes' is not a setting. Did you mean 'keys'"),
        ("[cues]\nsd_deg = 1", "Did you mean 'cue'"),
        ("[phases.pre]\nsteps = [{ shwo = 'image' }]", r"pre.steps\[1\].shwo.*mean 'show'"),
        (
            "[cue]\nsd_deg = -1",
            "'cue.sd_deg' is -1, but it should be greater than or equal to 0.02",
        ),
        ("[cue]\nsd_deg = nan", "finite"),
        ("[cue]\nsd_deg = true", "'cue.sd_deg' is true, but it should be a valid number"),
        ("[cue]\nsd_deg = 0,25", "line 3 .* a point for decimals"),
        ("[cue]\non_ms = 1200", r"on_ms \(1200\) is longer than period_ms \(1000\). Lower on_ms"),
        ("[cue]\nstyle = 'glow'", "it should be 'tint'"),
        ("[phases.training]\nblocks = 3", "no break can follow block 4"),
        ("[phases.pre]\nsets = ['traned']", "Did you mean 'trained'"),
        ("[sets]\ntransfr = 4", "no phase shows 'sets.transfr'. Did you mean 'transfer'"),
        ("conditions = [{ name = 'novice' }]", "'novice' must say whose cues it shows"),
        ("conditions = ['novice']", "should be a table"),
        ("[cue]\ngap_ms = 0.18", "in milliseconds"),
        ("[sets]\ntrained = 1", "incongruent scanpaths need two"),
        ("[phases.trainng]\nblocks = 2", "phases.trainng.*Did you mean 'training'"),
        ("[phases.pre]\nsteps = [{ show = 'image' }]", "would never end"),
        ("[phases.pre]\nsteps = [{ show = 'image', keys = ['spcae'] }]", "'spcae' is not a key"),
        ("[phases.pre]\nsteps = [{ show = 'image', cued = true }]", "cannot be cued"),
    ],
)
def test_a_mistake_is_named_with_its_fix(text, message):
    with pytest.raises(InputError, match=message):
        parse_protocol(BASE + text, "own.toml")


@pytest.mark.parametrize("encoding", ["utf-8", "utf-8-sig", "utf-16", "cp1252"])
def test_a_file_saved_by_notepad_reads_the_same(tmp_path, encoding):
    text = BASE + 'end_text = "Schöne Grüße, à bientôt"\n'
    (tmp_path / "own.toml").write_bytes(text.replace("\n", "\r\n").encode(encoding))
    protocol = parse_protocol(read_whole_protocol(str(tmp_path / "own.toml")), "")
    assert (protocol.name, protocol.end_text) == ("own", "Schöne Grüße, à bientôt")


@pytest.mark.parametrize(
    "text",
    [
        "cue.sd_deg = 0.5\n"
        "conditions = [{ name = 'a', trainers = 'novice', scanpaths = 'own' }]\n"
        "phases.training.blocks = 9\n"
        "phases.post.steps = [{ show = 'image', duration_ms = 50 }]",
        "[[conditions]]\nname = 'a'\ntrainers = 'novice'\nscanpaths = 'own'\n"
        "[phases.training]\nblocks = 9\n[cue]\nsd_deg = 0.5\n"
        "[[phases.post.steps]]\nshow = 'image'\nduration_ms = 50",
    ],
)
def test_any_spelling_of_toml_changes_only_what_it_names(tmp_path, text):
    (tmp_path / "own.toml").write_text(BASE + text)
    ours = tomlkit.parse(read_whole_protocol(str(tmp_path / "own.toml"))).unwrap()
    expected = tomlkit.parse(read_whole_protocol("roads2016")).unwrap()
    expected |= {
        "name": "own",
        "conditions": [{"name": "a", "trainers": "novice", "scanpaths": "own"}],
    }
    expected["cue"]["sd_deg"] = 0.5
    expected["phases"]["training"]["blocks"] = 9
    expected["phases"]["post"]["steps"] = [{"show": "image", "duration_ms": 50}]
    assert ours == expected


keys = st.sampled_from(
    ["cue", "sets", "phases", "pre", "steps", "conditions", "show", "sd_deg", "judgement"]
)
values = st.recursive(
    st.integers(-5, 5) | st.floats() | st.booleans() | st.dates() | st.sampled_from(["", "image"]),
    lambda inner: st.lists(inner, max_size=2) | st.dictionaries(keys, inner, max_size=2),
    max_leaves=4,
)


@given(st.dictionaries(keys, values, min_size=1, max_size=2))
def test_any_settings_are_taken_or_refused_in_one_line(changes):
    try:
        assert parse_protocol(BASE + tomlkit.dumps(changes), "own.toml").name == "own"
    except InputError as error:
        assert str(error).startswith("own.toml")
        assert "\n" not in str(error)


def test_words_and_keys_in_any_case_in_a_file_that_notepad_named(tmp_path):
    (tmp_path / "own.toml.txt").write_bytes(
        b'based_on = "Expert"\r'
        b'conditions = [{ name = "A", trainers = "Novice", scanpaths = "OWN" }]'
        b'\r[phases.pre]\rsteps = [{ show = "Image", keys = ["B", "SPACE", "Enter"] }]'
    )
    protocol = parse_protocol(read_whole_protocol(str(tmp_path / "own.toml")), "")
    (condition,), (step,) = protocol.conditions, protocol.phases["pre"].steps
    assert (protocol.name, condition.name, condition.trainers) == ("own", "A", "novice")
    assert (step.show, step.keys) == ("image", ("b", "space", "return"))


@pytest.mark.parametrize(
    ("old", "new", "fix"),
    [
        ('"quick"', "“quick”", "curly quotes"),
        ('"quick"', '"C:\\Users"', "single quotes"),
        ('"quick"', "True", "small letters"),
        ("name =", "name\u00a0=", "no-break space"),
        ("blocks = 1", 'blocks = "1"', "with no quotes"),
    ],
)
def test_what_a_word_processor_or_a_habit_does_is_named(tmp_path, old, new, fix):
    (tmp_path / "own.toml").write_bytes(read_whole_protocol("quick").replace(old, new).encode())
    with pytest.raises(InputError, match=fix):
        read_whole_protocol(str(tmp_path / "own.toml"))
