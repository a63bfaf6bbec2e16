"""Tries `palimpsest serve` with the official OpenAI Python client. Run it through with-serve.mjs."""

from typing import Any

from openai import AuthenticationError, OpenAI
from openai.types.chat import ChatCompletion

BELL = {
    "type": "function",
    "function": {"name": "listen", "parameters": {"type": "object", "properties": {"bell": {"type": "string"}}}},
}


class Chat:
    def __init__(self, client: OpenAI, is_stream: bool) -> None:
        self.client = client
        self.is_stream = is_stream
        self.messages: list[Any] = [{"role": "system", "content": "Narrate."}]

    def complete(self, message: dict[str, str], **options: Any) -> ChatCompletion:
        self.messages.append(message)
        request = {"model": "mock", "messages": self.messages, **options}
        if self.is_stream:
            with self.client.chat.completions.stream(**request, stream_options={"include_usage": True}) as stream:
                completion = stream.get_final_completion()
        else:
            completion = self.client.chat.completions.create(**request)
        self.messages.append(completion.choices[0].message)
        return completion

    def say(self, words: str, **options: Any) -> ChatCompletion:
        return self.complete({"role": "user", "content": words}, **options)


def text(completion: ChatCompletion) -> str:
    assert completion.choices[0].finish_reason == "stop", completion
    return completion.choices[0].message.content or ""


def play(chat: Chat, price: int, gold_left: int) -> None:
    paid = chat.say(f"I pay {price} gold.")
    assert text(paid).endswith(f"Marlena takes {price} gold."), paid
    assert paid.usage and paid.usage.total_tokens == 18, paid

    [call] = chat.say("I listen for the bell.", tools=[BELL]).choices[0].message.tool_calls
    assert (call.function.name, call.function.arguments) == ("listen", '{"bell":"harbor"}'), call
    heard = chat.complete({"role": "tool", "tool_call_id": call.id, "content": "noon"}, tools=[BELL])
    assert text(heard).endswith("The bell says noon."), heard

    chat.say("!update")
    status = text(chat.say("!status"))
    assert f"gold {gold_left}" in status, status
    assert text(chat.say("I wave.")).endswith("Marlena nods.")


def refuse(chat: Chat) -> None:
    try:
        chat.say("I pay 9 gold.")
    except AuthenticationError as error:
        assert "Palimpsest" in error.body["message"], error
    else:
        raise AssertionError("a wrong key was accepted")


client = OpenAI(max_retries=0, timeout=60)
assert [model.id for model in client.models.list()] == ["mock"]
# Jake starts with 15 gold, and the second chat goes on with the same campaign.
for is_stream, price, gold_left in [(False, 2, 13), (True, 4, 9)]:
    refuse(Chat(client.with_options(api_key="wrong"), is_stream))
    play(Chat(client, is_stream), price, gold_left)
    print(f"OpenAI, Python, {'streaming' if is_stream else 'not streaming'}: {gold_left} gold left")
