"""A failed attempt: what the server said, and what that means for the next one."""

import json
import re
from typing import Any

_OVERFLOW = re.compile(
    r"context.(length|size|window)|maximum context|prompt is too long|token count.{0,40}exceeds"
    r"|model takes at most",
    re.IGNORECASE,
)
_RAN_OUT = re.compile(r"could not finish the message because max_tokens", re.IGNORECASE)
_NO_ACCESS = re.compile(
    r"insufficient_quota|credit balance|api.key.(is )?(not valid|invalid|expired)"
    r"|(invalid|incorrect|valid|missing).(x-)?api.key",
    re.IGNORECASE,
)


class Fault(Exception):
    """The status is 0 if the server gave none. `codes` are its own names for the error."""

    def __init__(
        self, status: int, message: str, retry_after: str | None = None, codes: str = ""
    ) -> None:
        super().__init__(f"the server answered {status}: {message}" if status else message)
        self.status = status
        self.retry_after = retry_after
        self.said = f"{message} {codes}"

    @property
    def is_overflow(self) -> bool:
        return bool(_OVERFLOW.search(self.said))

    @property
    def bars_access(self) -> bool:
        """The key or the account is refused, so no later request will do better."""
        return self.status in (401, 402) or (
            400 <= self.status < 500 and bool(_NO_ACCESS.search(self.said))
        )

    @property
    def may_pass(self) -> bool:
        passing = self.status in (0, 408, 429) or self.status >= 500
        return passing and not (self.is_overflow or self.bars_access)


def read_body(status: int, raw: bytes, retry_after: str | None, is_chat: bool) -> dict[str, Any]:
    """The answer, or a `Fault`. Errors also come inside a 200."""
    text = raw.decode(errors="replace")
    try:
        body = json.loads(text)
    except (ValueError, RecursionError):
        body = None
    body = mapping(body[0] if body and isinstance(body, list) else body)  # as Gemini's errors are
    choice = first_choice(body)
    error = body.get("error") or choice.get("error")
    if status == 200 and not error:
        if isinstance(choice.get("message"), dict) or "text" in choice or not is_chat:
            return body
        raise Fault(0, f"the server's answer is not a chat completion: {text[:200]}")
    fields = mapping(error)
    if status == 200:
        code = str(fields.get("code"))
        status = int(code) if re.fullmatch(r"[45]\d\d", code) else 0
    # OpenRouter passes on its provider's own words as `raw`.
    metadata = mapping(fields.get("metadata"))
    said = fields.get("message") or error or body.get("detail") or text
    message = f"{said} {metadata.get('raw') or ''}"
    if _RAN_OUT.search(message):  # OpenAI's word for a limit that reasoning used up
        return {"choices": [{"message": {"content": ""}, "finish_reason": "length"}]}
    codes = [*map(fields.get, ("code", "type", "param")), metadata.get("error_type")]
    named = " ".join(code for code in codes if isinstance(code, str))
    raise Fault(status, " ".join(message.split()), retry_after, named)


def mapping(value: object) -> dict[str, Any]:
    return value if isinstance(value, dict) else {}


def first_choice(body: dict[str, Any]) -> dict[str, Any]:
    choices = body.get("choices")
    return mapping(choices[0]) if choices and isinstance(choices, list) else {}
