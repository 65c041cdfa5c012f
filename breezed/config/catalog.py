"""The providers that breezed knows by name."""

from typing import Literal, NamedTuple

from breezed.config.file import Api


class Known(NamedTuple):
    """What breezed assumes of a provider until it is told otherwise."""

    name: str
    base_url: str = ""
    key_variable: str = ""  # Empty when it needs no key.
    api: Api = "openai-completions"
    window: int | None = None  # Assumed when the provider does not publish one.
    kind: Literal["model", "search"] = "model"
    probe: tuple[str, ...] = ()  # Where detection looks for it.


CATALOG = {
    "ollama": Known(
        "Ollama", "http://127.0.0.1:11434", api="ollama", probe=("http://127.0.0.1:11434",)
    ),
    "llamacpp": Known(
        "llama.cpp",
        "http://127.0.0.1:9931/v1",
        probe=("http://127.0.0.1:9931/v1", "http://127.0.0.1:8080/v1"),
    ),
    "lmstudio": Known("LM Studio", "http://127.0.0.1:1234/v1", probe=("http://127.0.0.1:1234/v1",)),
    "vllm": Known("vLLM", "http://127.0.0.1:8000/v1"),
    "openai": Known("OpenAI", "https://api.openai.com/v1", "OPENAI_API_KEY", window=128_000),
    "anthropic": Known(
        "Anthropic", "https://api.anthropic.com", "ANTHROPIC_API_KEY", "anthropic-messages", 200_000
    ),
    "gemini": Known(
        "Gemini",
        "https://generativelanguage.googleapis.com/v1beta/openai",
        "GEMINI_API_KEY",
        window=128_000,
    ),
    "openrouter": Known(
        "OpenRouter", "https://openrouter.ai/api/v1", "OPENROUTER_API_KEY", window=32_000
    ),
    "groq": Known("Groq", "https://api.groq.com/openai/v1", "GROQ_API_KEY", window=8192),
    "deepseek": Known("DeepSeek", "https://api.deepseek.com", "DEEPSEEK_API_KEY", window=64_000),
    "tavily": Known("Tavily", key_variable="TAVILY_API_KEY", kind="search"),
    "brave": Known("Brave Search", key_variable="BRAVE_API_KEY", kind="search"),
    "searxng": Known("SearXNG", kind="search"),
}
