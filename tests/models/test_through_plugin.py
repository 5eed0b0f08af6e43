import json

from support.models import completion

ANSWERS = {
    "right": completion("meaning right"),
    "busy": (429, {"error": "slow down"}, {"Retry-After": "0"}),
    "broken": (500, b"oops", {}),
    "hidden": completion("meaning hidden", extra={"error": {"message": "lost"}}),
    "null": completion(None),
    "pondering": completion(None, "length", reasoning="meaning pondering"),
    "silent": None,
}


def test_a_server_s_faults_are_errors_and_only_they_are_asked_again(pytester, server):
    rows = [{"id": it, "meaning": f"meaning {it}", "ailang": it, "split": "test"} for it in ANSWERS]
    rows.append({"id": "shown", "meaning": "an example", "ailang": "ka", "split": "train"})
    pytester.makefile(".jsonl", corpus="\n".join(map(json.dumps, rows)))
    config = {
        "language": "xx-faults",
        "corpus": "corpus.jsonl",
        "axes": [{"axis": "recoverability"}],
        "decoder_model": {"spec": f"m@{server.url}", "retries": 0, "timeout": 2},
    }
    path = pytester.makefile(".yaml", config=json.dumps(config))

    def message(body):
        return body["messages"][-1]["content"].split()[-1]

    # After several faults the server is asked something simple, to tell whether it is down.
    server.answer = lambda body: ANSWERS.get(message(body), completion("OK"))
    assert pytester.runpytest_subprocess(f"--glossobench-config={path}").ret == 1
    (results,) = pytester.path.glob("reports/**/results.jsonl")
    records = map(json.loads, results.read_text().splitlines())
    assert {record["id"]: record["error_kind"] or record["verdict"] for record in records} == {
        **dict.fromkeys(ANSWERS, "backend"),
        "right": "pass",
        "pondering": "truncated",
    }
    assert not [file for file in results.parent.iterdir() if "127.0.0.1" in file.read_text()]

    server.bodies.clear()
    server.answer = lambda body: completion(f"meaning {message(body)}")
    pytester.runpytest_subprocess(f"--glossobench-config={path}").assert_outcomes(
        passed=len(ANSWERS)
    )
    assert sorted(map(message, server.bodies)) == sorted(ANSWERS.keys() - {"right"})
