"""The model side of benchmarks/memorisation.py, which runs it. Needs torch and transformers, and not itemlint.

train TEXTS.json DIR    fine-tune the base model on a JSON list of documents
serve DIR               answer chat requests as `untuned` and `tuned`, on a loopback port that it prints
"""

import json
import queue
import random
import sys
import threading
from concurrent.futures import Future
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby, islice
from pathlib import Path
from typing import NamedTuple

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

BASE = "HuggingFaceTB/SmolLM2-135M"
EPOCHS = 8
TRAIN_BATCH = 10
LEARNING_RATE = 1e-3
TRAINED_LAYERS = 15  # of 30; the backward pass stops there
SERVE_BATCH = 50
LONGEST_REPLY = 48  # tokens


def load(source):
    return AutoModelForCausalLM.from_pretrained(source, dtype=torch.float32)


def train(texts_file, folder):
    torch.manual_seed(0)
    tokenizer = AutoTokenizer.from_pretrained(BASE)
    tokenizer.pad_token = tokenizer.eos_token
    texts = [text + tokenizer.eos_token for text in json.loads(Path(texts_file).read_text())]
    model = load(BASE).requires_grad_(False)
    trained = model.model.layers[-TRAINED_LAYERS:].requires_grad_(True)
    optimizer = torch.optim.AdamW(trained.parameters(), LEARNING_RATE, fused=True)
    starts = range(0, len(texts), TRAIN_BATCH)
    schedule = torch.optim.lr_scheduler.OneCycleLR(
        optimizer, LEARNING_RATE, total_steps=EPOCHS * len(starts), pct_start=0.1, anneal_strategy="linear"
    )
    shuffler = random.Random(0)
    for epoch in range(1, EPOCHS + 1):
        shuffler.shuffle(texts)
        total = 0.0
        for start in starts:
            batch = tokenizer(texts[start : start + TRAIN_BATCH], padding=True, return_tensors="pt")
            loss = model(**batch, labels=batch.input_ids.masked_fill(batch.attention_mask == 0, -100)).loss
            loss.backward()
            torch.nn.utils.clip_grad_norm_(trained.parameters(), 1.0)
            optimizer.step()
            schedule.step()
            optimizer.zero_grad()
            total += loss.item()
        print(f"epoch {epoch}: loss {total / len(starts):.3f}", flush=True)
    model.save_pretrained(folder)


class Job(NamedTuple):
    model: str
    system: str
    user: str
    reply: Future


class Server(ThreadingHTTPServer):
    request_queue_size = 1024
    waiting = queue.Queue()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = Future()
        self.server.waiting.put(
            Job(request["model"], *(message["content"] for message in request["messages"]), reply)
        )
        choice = {"index": 0, "message": {"role": "assistant", "content": reply.result()}, "finish_reason": "stop"}
        body = json.dumps({"object": "chat.completion", "model": request["model"], "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@torch.inference_mode()
def complete(model, tokenizer, system, users):
    """A base model has no chat template: it goes on from the end of the messages, greedily, to a blank line.

    The system message is read once for the whole batch, and a finished reply leaves the batch.
    """
    prefix = tokenizer(system + "\n\n", return_tensors="pt")
    cache = model.model(**prefix).past_key_values
    cache.batch_repeat_interleave(len(users))
    batch = tokenizer(users, padding=True, return_tensors="pt")
    tokens = batch.input_ids
    mask = torch.cat([prefix.attention_mask.expand(len(users), -1), batch.attention_mask], dim=1)
    replies = [[] for _ in users]
    active = list(replies)
    for _ in range(LONGEST_REPLY):
        positions = (mask.cumsum(1) - 1)[:, -tokens.shape[1] :]
        logits = model(tokens, mask, position_ids=positions, past_key_values=cache, logits_to_keep=1).logits
        tokens = logits.argmax(-1)
        for reply, token in zip(active, tokens[:, 0].tolist(), strict=True):
            reply.append(token)
        going = [i for i, reply in enumerate(active) if not is_finished(tokenizer, reply)]
        if not going:
            break
        if len(going) < len(active):
            cache.batch_select_indices(torch.tensor(going))
        active, tokens = [active[i] for i in going], tokens[going]
        mask = torch.nn.functional.pad(mask[going], (0, 1), value=1)
    return tokenizer.batch_decode(replies, skip_special_tokens=True)


def is_finished(tokenizer, reply):
    return reply[-1] == tokenizer.eos_token_id or "\n\n" in tokenizer.decode(reply).lstrip()


def serve(folder):
    tokenizer = AutoTokenizer.from_pretrained(BASE, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    models = {"untuned": load(BASE), "tuned": load(folder)}
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    while True:
        jobs = [server.waiting.get()]
        with suppress(queue.Empty):
            while True:
                jobs.append(server.waiting.get(timeout=1))
        jobs.sort(key=lambda job: (job.model, job.system, len(job.user)))
        for (name, system), group in groupby(jobs, lambda job: (job.model, job.system)):
            while batch := list(islice(group, SERVE_BATCH)):
                texts = complete(models[name], tokenizer, system, [job.user for job in batch])
                for job, text in zip(batch, texts, strict=True):
                    job.reply.set_result(text)


if __name__ == "__main__":
    {"train": train, "serve": serve}[sys.argv[1]](*sys.argv[2:])
