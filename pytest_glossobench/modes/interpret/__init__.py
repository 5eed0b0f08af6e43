"""The modes in which a reader has the rules alone: decode, round trip, Smatch and coverage."""
