"""Events of a GlossoGen log."""

import json

OBSERVER, ENGINEER = "field_observer", "stabilization_engineer"


def sent(agent, text, channel="link", **fields):
    message = {"channel_id": channel, "sender_agent_id": agent, "text": text, **fields}
    return {"event_type": "message_sent", "message": message}


def judged(match, agent="field_observer"):
    return {"event_type": "veyru_stabilization_judged", "judge_match": match, "agent_id": agent}


def opening(number):
    """In the old form: events carry no round, and the intensity has its former name."""
    stage = {"motif_name": "Core Void", "treatment_motif_name": "High Intensity"}
    sky = {"hold_duration": 15, "starting_face": "left", "pressure_level": "firm"}
    return [
        {"event_type": "round_advanced", "round_number": number},
        {"event_type": "veyru_case_started", "stages": [stage], "stellar_reading": sky},
        {"event_type": "something_new", "message": 7},
    ]


def result(success, team=None):
    return {"event_type": "round_result_recorded", "success": success, "team_id": team}


def write(path, events):
    path.write_text("".join(json.dumps(event) + "\n" for event in events))
    return path
