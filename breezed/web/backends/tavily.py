"""Tavily's search API."""

import importlib
import json
import sys

import msgspec
import trio

from breezed import net
from breezed.errors import UpstreamError
from breezed.web.backends.base import RATE_LIMIT_REST_SECONDS, Endpoint, Hit, Query, Refused, decode


class _Result(msgspec.Struct):
    url: str | None = None
    title: str | None = None
    content: str | None = None
    published_date: str | None = None


class _Reply(msgspec.Struct):
    results: list[_Result]


async def search(endpoint: Endpoint, query: Query) -> list[Hit]:
    if not hasattr(
        sys.modules.get("tavily"), "TavilyHybridClient"
    ):  # Its last name: the import has finished.
        await trio.to_thread.run_sync(importlib.import_module, "tavily")
    from tavily import AsyncTavilyClient, errors

    # The SDK writes the key into the client's default headers, so it gets a client of its own.
    sdk = AsyncTavilyClient(
        endpoint.key, api_base_url=endpoint.url, client=net.new_client(endpoint.transport)
    )
    try:
        reply = await sdk.search(
            query.words,
            max_results=endpoint.count,
            time_range=query.recency,
            include_domains=query.sites or None,
        )
    except errors.InvalidAPIKeyError:
        raise Refused("it refused the key; check TAVILY_API_KEY") from None
    except errors.ForbiddenError:
        raise Refused("out of credits") from None
    except errors.UsageLimitExceededError:
        raise Refused("rate limited", RATE_LIMIT_REST_SECONDS) from None
    except (
        errors.BadRequestError,
        errors.TimeoutError,
        ValueError,
        AttributeError,
        TypeError,
    ) as error:
        # The last three are what the SDK lets out when a reply is not the JSON that it expects.
        raise UpstreamError(f"its reply was unusable ({type(error).__name__})") from None
    # A snippet may be cut in the middle of a surrogate pair.
    results = decode(json.dumps(reply, ensure_ascii=False).encode(errors="ignore"), _Reply).results
    return [
        Hit(r.title or "", r.url or "", r.content or "", r.published_date or "") for r in results
    ]
