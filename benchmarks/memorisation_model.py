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
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from itertools import groupby
from pathlib import Path

import torch
from transformers import AutoModelForCausalLM, AutoTokenizer

BASE = "HuggingFaceTB/SmolLM2-135M"
EPOCHS = 8
TRAIN_BATCH = 10
LEARNING_RATE = 1e-3
TRAINED_LAYERS = 15  # of 30; the backward pass stops there
SERVE_BATCH = 50
LONGEST_REPLY = 40  # tokens; half of the longest item fits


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


class Server(ThreadingHTTPServer):
    request_queue_size = 1024
    waiting = queue.Queue()


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        request = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        reply = Future()
        self.server.waiting.put((request, reply))
        choice = {"index": 0, "message": {"role": "assistant", "content": reply.result()}, "finish_reason": "stop"}
        body = json.dumps({"object": "chat.completion", "model": request["model"], "choices": [choice]}).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


def complete(model, tokenizer, requests):
    """A base model has no chat template: the messages are joined, and it goes on from their end, greedily."""
    prompts = ["\n\n".join(message["content"] for message in request["messages"]) for request in requests]
    batch = tokenizer(prompts, padding=True, return_tensors="pt")
    output = model.generate(
        **batch, max_new_tokens=LONGEST_REPLY, do_sample=False, pad_token_id=tokenizer.eos_token_id
    )
    return tokenizer.batch_decode(output[:, batch.input_ids.shape[1] :], skip_special_tokens=True)


def serve(folder):
    tokenizer = AutoTokenizer.from_pretrained(BASE, padding_side="left")
    tokenizer.pad_token = tokenizer.eos_token
    models = {"untuned": load(BASE), "tuned": load(folder)}
    server = Server(("127.0.0.1", 0), Handler)
    threading.Thread(target=server.serve_forever, daemon=True).start()
    print(server.server_port, flush=True)
    while True:
        jobs = [server.waiting.get()]
        while len(jobs) < SERVE_BATCH and not server.waiting.empty():
            jobs.append(server.waiting.get())
        jobs.sort(key=lambda job: job[0]["model"])
        for name, group in groupby(jobs, lambda job: job[0]["model"]):
            requests, replies = zip(*group, strict=True)
            for reply, text in zip(replies, complete(models[name], tokenizer, requests), strict=True):
                reply.set_result(text)


if __name__ == "__main__":
    {"train": train, "serve": serve}[sys.argv[1]](*sys.argv[2:])
