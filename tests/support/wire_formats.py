"""The events of a streamed reply, as each kind of server writes them."""

import json


def line(value):
    return json.dumps(value, ensure_ascii=False) + "\n"


def data(value):
    return f"data: {line(value)}\n"


def named(name, **fields):
    return f"event: {name}\n" + data({"type": name, **fields})


def choice(delta, finish_reason=None):
    return data({"choices": [{"index": 0, "delta": delta, "finish_reason": finish_reason}]})


class OpenAI:
    content_type = "text/event-stream"

    def opening(self, script, prompt_tokens):
        return ": keep-alive\n\n" + choice({"role": "assistant", "content": None})

    def reasoning(self, text):
        return choice({"reasoning_content": text})

    def text(self, text):
        return choice({"content": text})

    def error(self, message):
        return data({"error": {"message": message}})

    def finish(self, script, prompt_tokens):
        usage = {
            "prompt_tokens": prompt_tokens,
            "completion_tokens": len(script.pieces),
            "prompt_tokens_details": {"cached_tokens": script.cached_tokens},
            "cost": script.cost,
        }
        reason = "length" if script.truncated else "stop"
        return choice({}, reason) + data({"choices": [], "usage": usage}) + "data: [DONE]\n\n"


class Ollama:
    content_type = "application/x-ndjson"

    def opening(self, script, prompt_tokens):
        return ""

    def reasoning(self, text):
        return line({"message": {"role": "assistant", "content": "", "thinking": text}, "done": False})

    def text(self, text):
        return line({"message": {"role": "assistant", "content": text}, "done": False})

    def error(self, message):
        return line({"error": message})

    def finish(self, script, prompt_tokens):
        counts = {"prompt_eval_count": prompt_tokens, "eval_count": len(script.pieces)}
        reason = "length" if script.truncated else "stop"
        return line({"message": {"content": ""}, "done": True, "done_reason": reason, **counts})


class Anthropic:
    content_type = "text/event-stream"

    def opening(self, script, prompt_tokens):
        cached = script.cached_tokens
        usage = {
            "input_tokens": prompt_tokens - cached,
            "cache_read_input_tokens": cached,
            "output_tokens": 1,
        }
        return named("message_start", message={"usage": usage}) + named("ping")

    def reasoning(self, text):
        return named("content_block_delta", index=0, delta={"type": "thinking_delta", "thinking": text})

    def text(self, text):
        return named("content_block_delta", index=1, delta={"type": "text_delta", "text": text})

    def error(self, message):
        return named("error", error={"type": "api_error", "message": message})

    def finish(self, script, prompt_tokens):
        delta = {"stop_reason": "max_tokens" if script.truncated else "end_turn"}
        usage = {"output_tokens": len(script.pieces)}
        return named("message_delta", delta=delta, usage=usage) + named("message_stop")


FORMATS = {"openai": OpenAI(), "ollama": Ollama(), "anthropic": Anthropic()}
