import openai
import pytest
from seen import see

client = openai.OpenAI()


@pytest.mark.instance
@pytest.mark.parametrize("question", ["Hello", "Goodbye"])
def test_asks(question):
    see(client.chat.completions.create(model="gpt-4o", messages=[{"role": "user", "content": question}]).id)
