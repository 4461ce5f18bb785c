"""Keeping results in step with all that they were made from."""

from contextlib import suppress
from dataclasses import dataclass
from typing import Any

from bpy.types import Object

from ..core.errors import RestrideError
from ..core.steps import Steps
from ..scene import session
from ..scene.blocks.checksums import checksum
from ..scene.character import NeedsNewTakeError
from ..scene.kinds import character_of
from ..scene.properties.character import settings_of
from ..scene.properties.result import job_of, record_of
from ..scene.results import Result, why_kept
from ..scene.selection import current_link, has_clips, result_of
from ..scene.staging import editing_mode
from .crowd_member import CrowdMember
from .delivery import STAMP, Purpose, deliver, restore, stamped
from .job import Job
from .loops import JoinClips, MakeLoop
from .paths import FollowPath
from .request import Request
from .retrieval import Retrieval
from .synthesis import Synthesis
from .transfer import TransferTo

REQUESTS: dict[str, type[Request]] = {
    kind.job: kind
    for kind in (FollowPath, MakeLoop, JoinClips, Synthesis, CrowdMember, TransferTo, Retrieval)
}


@dataclass(frozen=True)
class Status:
    """How a result stands to its inputs."""

    inputs: str  # their checksum now, as a record holds it; "" if the curve is gone
    made_from: str  # that of the inputs which the result was made from

    @property
    def is_stale(self) -> bool:
        return bool(self.inputs) and self.inputs != self.made_from


def watched_links(obj: Object) -> list[Any]:
    """The links to the results that Live follows: the character's current one, then a mesh's crowd."""
    if not has_clips(obj):
        return []
    crowd = [link for link in settings_of(obj).results if link.object and not link.serial]
    return [link for link in (current_link(obj), *crowd) if link and _has_request(link)]


def _has_request(link: Any) -> bool:
    result = result_of(link)
    return bool(result and record_of(result).request and job_of(link) in REQUESTS)


def request_of(obj: Object, link: Any) -> Request | None:
    return restore(REQUESTS[job_of(link)], character_of(obj), link)


def status_of(obj: Object, link: Any) -> Status:
    """Whether the linked result is up to date.

    Outside a job the inputs are read again only after Blender has reported an edit to one of them.
    """
    result = result_of(link)

    def read() -> str:
        session.watches(obj.session_uid)
        session.watches(result.session_uid)
        try:
            request = request_of(obj, link)
            return stamped(request.checksum()) if request else ""
        except RestrideError as error:  # solving gives the same refusal
            return stamped(checksum(str(error)))

    with session.trusting():
        inputs = session.reading(("inputs", obj.session_uid, result.session_uid), read)
    return Status(inputs, record_of(result).request)


def accept_inputs(obj: Object) -> None:
    """A result from another version cannot be compared with its inputs, so it counts as up to date."""
    for link in watched_links(obj):
        record = record_of(result_of(link))
        if not record.request.startswith(f"{STAMP} ") and (inputs := status_of(obj, link).inputs):
            record.request = inputs


def why_waiting(obj: Object, link: Any) -> str:
    """Why Live leaves a stale result as it is, in words; "" if it does not."""

    def read() -> str:
        status_of(obj, link)  # this reading is dropped with that one
        if not settings_of(obj).live:
            return "Live is off"
        try:
            request = request_of(obj, link)
        except RestrideError:  # solving will report it
            return ""
        return _in_the_way(request, link) if request else ""

    with session.trusting():
        return session.reading(("waiting", obj.session_uid, result_of(link).session_uid), read)


def _in_the_way(request: Request, link: Any) -> str:
    """Why the linked result cannot be written over now, or "".

    Writing into an object that Blender is editing would be lost, or crash the next undo.
    """
    parts = [link.object, *(part for character in request.cast for part in character.parts())]
    for part in filter(None, parts):
        if mode := editing_mode(part):
            return f"'{part.name}' is in {mode}"
    result, character = result_of(link), request.character
    if character.is_being_posed(result):
        return f"you are posing '{character.obj.name}'"
    return why_kept(character, result)


def _update(obj: Object, result: int, dragging: bool) -> Steps[Result | None]:
    """`result` is a session id. Raises `NeedsNewTakeError` if the new motion does not fit that result."""
    link = next((each for each in watched_links(obj) if result_of(each).session_uid == result), None)
    status = link and status_of(obj, link)
    if not status or not status.is_stale or why_waiting(obj, link):
        return None
    request = request_of(obj, link)
    if dragging and status.made_from.startswith(status.inputs):  # it has this draft already
        return None
    return (yield from deliver(request, Purpose.DRAFT if dragging else Purpose.LIVE))


@Job
def update_live(obj: Object, *, dragging: bool = False) -> Steps[Result | None]:
    """Solve the character's result again if anything that it was made from has changed; else give None.

    It also gives None where Live would wait: the user has edited the result, or it is in Edit Mode. While
    `dragging`, the result is a quick draft, which the next call without that finishes.
    """
    if dragging:
        session.trust()
    links, last = watched_links(character_of(obj).obj), None
    for result in [result_of(link).session_uid for link in links]:
        with suppress(NeedsNewTakeError):
            last = (yield from _update(obj, result, dragging)) or last
    return last


@Job
def update_result(obj: Object, result: int, *, dragging: bool) -> Steps[Result | None]:
    """`update_live` for the one result with this session id. Where Live needs a new take, it raises."""
    if dragging:
        session.trust()
    return (yield from _update(obj, result, dragging))


@Job
def new_take(obj: Object) -> Steps[Result]:
    """Run the job of the character's result again. If the user has edited that result, it stays as it is."""
    link = next(iter(watched_links(character_of(obj).obj)), None)
    request = link and request_of(obj, link)
    if request is None:
        raise RestrideError(f"'{obj.name}' has no result to make again, or its curve is gone. Press Animate.")
    return (yield from deliver(request))
