import pytest
from support.interp import mode_of, toy

from pytest_glossobench.language.cases import Row


@pytest.mark.parametrize(("version", "score"), [(3, 1 - 1 / 5), (2, 0)])
def test_a_tokenizers_saved_padding_counts_only_before_version_3(tmp_path, version, score):
    tokenizers = pytest.importorskip("tokenizers")
    by_word = tokenizers.Tokenizer(tokenizers.models.WordLevel({"?": 0}, unk_token="?"))
    by_word.pre_tokenizer = tokenizers.pre_tokenizers.Whitespace()
    by_word.enable_padding(pad_to_multiple_of=8)
    by_word.save(str(tmp_path / "tokenizer.json"))
    english = "the cook holds a saw"
    row = Row(id="a", meaning=english, ref_nl=english, ailang="zibo")
    language = toy({}, config={"length_unit": f"tokens:{tmp_path}"}, rows=[row])
    mode = mode_of("compression", language.replace(scoring_version=version))
    assert mode.score(row, row.ailang).score == score
