"""Takes the place of the GPU stages, beneath vLLM-Omni's real engine front end."""

import asyncio
import os
from types import SimpleNamespace

import torch
import vllm.tokenizers
from transformers import AutoTokenizer
from vllm.config import DeviceConfig, ModelConfig, VllmConfig
from vllm.model_executor.models import ModelRegistry
from vllm.model_executor.models.llama import LlamaForCausalLM
from vllm.outputs import CompletionOutput
from vllm_omni.engine import messages, stage_init_utils
from vllm_omni.engine.async_omni_engine import AsyncOmniEngine
from vllm_omni.entrypoints.async_omni import AsyncOmni
from vllm_omni.entrypoints.openai.serving_speech import OmniOpenAIServingSpeech
from vllm_omni.metrics.stats import StageRequestStats, StageStats
from vllm_omni.outputs import OmniRequestOutput
from vllm_omni.outputs.mm_outputs import MultimodalPayload

from tests.support.real_engine.model_files import CARRIER, VoxtralTokenizer
from tests.support.real_engine.record import record, record_request
from tests.support.served_models import FAILURE_MESSAGE, Fault


def install(served):
    """Patch vLLM-Omni so that it runs `ToneEngine` for the model `served`."""
    texts = {}
    prepare = OmniOpenAIServingSpeech._prepare_speech_generation

    # Most prompts reach the engine as token ids, and the tone needs the text.
    def remember_text(self, request, request_id=None, **options):
        texts[request_id] = request.input
        return prepare(self, request, request_id=request_id, **options)

    OmniOpenAIServingSpeech._prepare_speech_generation = remember_text
    AsyncOmni._create_engine = lambda _, **options: ToneEngine(served, texts, **options)
    # Known only by name, the carrier would be inspected in a new process, at a second import.
    ModelRegistry.register_model(LlamaForCausalLM.__name__, LlamaForCausalLM)
    stage_init_utils.resolve_worker_cls = lambda _: None
    vllm.tokenizers.cached_tokenizer_from_config = lambda _: VoxtralTokenizer()


class ToneEngine(AsyncOmniEngine):
    """The real constructor resolves the settings, and the real `add_request` validates."""

    def __init__(self, served, texts, **options):
        self.served, self.texts = served, texts
        super().__init__(**options)

    def _bootstrap_orchestrator(self, timeout, ready):
        try:
            self._describe_stages()
        except Exception as error:
            ready.set_exception(error)
        else:
            ready.set_result(None)
            asyncio.run(self._serve())

    def _describe_stages(self):
        settings = [
            stage_init_utils.build_engine_args_dict_from_omni_stage_config(stage, self.model)
            for stage in self.stage_configs
        ]
        record("start", model=self.model, stages=settings)
        if os.environ.get("REAL_ENGINE_RESOLVE_ONLY"):
            os._exit(0)
        self.context_tokens = settings[0]["max_model_len"]
        self.toy_tokenizer = AutoTokenizer.from_pretrained(CARRIER)
        model = ModelConfig(model=str(CARRIER), max_model_len=self.context_tokens, dtype="float32")
        config = VllmConfig(model_config=model, device_config=DeviceConfig("cpu"))
        self.input_processor = _without_clips(stage_init_utils.build_stage0_input_processor(config))
        model.model, model.async_chunk = self.model, self.async_chunk
        # vLLM-Omni's guard for a model with no config.json has so far seen only the carrier.
        stage_init_utils.patch_generation_config_if_needed(model)
        model.hf_config.update(self.served.loaded_config)

        self.stage_metadata = [
            stage_init_utils.extract_stage_metadata_from_omni_stage_config(stage)
            for stage in self.stage_configs
        ]
        self.stage_vllm_configs = [config for _ in settings]
        self.output_processors = [SimpleNamespace(tokenizer=None) for _ in settings]
        self.supported_tasks = ("generate", "speech")
        self.default_sampling_params_list = [s.default_sampling_params for s in self.stage_metadata]
        self.prompt_expand_func = self.stage_metadata[0].prompt_expand_func

    async def _serve(self):
        jobs = {}
        reply = self.rpc_output_queue.sync_q.put
        while (message := await self.request_queue.async_q.get()).type != "shutdown":
            if message.type == "add_request":
                jobs[message.request_id] = asyncio.create_task(self._speak(message))
            elif message.type == "abort":
                for request_id in message.request_ids:
                    if request_id in jobs and jobs.pop(request_id).cancel():
                        record("abort", id=request_id)
                reply(messages.AbortResultMessage(rpc_id=message.rpc_id, success=True))
            elif message.type == "collective_rpc":
                answer = message.method == "encoder_loaded" and "REAL_ENGINE_ENCODER" in os.environ
                reply(
                    messages.CollectiveRPCResultMessage(
                        rpc_id=message.rpc_id,
                        method=message.method,
                        stage_ids=[0],
                        results=[[answer]],
                    )
                )

    async def _speak(self, message):
        request_id, sampling = message.request_id, message.sampling_params_list[0]
        text = self.texts.pop(request_id.rsplit("-", 1)[0])
        record_request(message, text, self.toy_tokenizer)
        fault = Fault.named_in(text)
        tokens, reason = self._length(message, text, fault)
        information = message.original_prompt.get("additional_information", {})
        (stretch,) = information.get("duration_factor", [1])
        spans = self.served.chunk_spans(tokens, stretch)
        whole = torch.from_numpy(self.served.sound(text, sampling.seed, 0, spans[-1][1])) / 32768
        if fault == Fault.SILENT:
            whole.zero_()
        for start, end in fault.spans_sent(spans) if fault else spans:
            if end == len(whole):
                streaming = sampling.output_kind.name == "DELTA"
                self._finish(request_id, whole[start:] if streaming else whole, tokens, reason)
            elif sampling.output_kind.name == "DELTA":
                self._emit(request_id, whole[start:end])
            await asyncio.sleep(0.001)
        await self._misbehave(request_id, fault)

    def _length(self, message, text, fault):
        """How many tokens the first stage makes, and why it ends."""
        room = self.context_tokens - len(message.prompt.prompt_token_ids)
        cap = min(message.sampling_params_list[0].max_tokens, room)
        natural = self.served.tokens_to_say(text)
        return (cap, "length") if fault == Fault.RUN_ON or natural >= cap else (natural, "stop")

    async def _misbehave(self, request_id, fault):
        if fault in (Fault.STALL_NOW, Fault.STALL_MIDWAY):
            await asyncio.Event().wait()
        elif fault in (Fault.FAIL_NOW, Fault.FAIL_MIDWAY):
            failure = messages.ErrorMessage(
                error=FAILURE_MESSAGE, request_id=request_id, stage_id=0
            )
            self.output_queue.sync_q.put(failure)

    def _finish(self, request_id, samples, tokens, reason):
        def stats(count):
            return StageRequestStats(
                1, 1, 0, count, 1.0, 0, 0.0, 0.0, StageStats(), finish_reason=reason
            )

        # Only the first stage counts tokens, and it reports them apart if another follows it.
        if self.num_stages > 1:
            self.output_queue.sync_q.put(
                messages.StageMetricsMessage(
                    request_id=request_id, stage_id=0, replica_id=0, metrics=stats(tokens)
                )
            )
        self._emit(request_id, samples, reason, stats(0 if self.num_stages > 1 else tokens))

    def _emit(self, request_id, samples, finish_reason=None, metrics=None):
        # Voxtral's model leaves the rate out, so nothing may depend on it.
        rate = {} if self.served.voices else {"sr": torch.tensor(self.served.sample_rate)}
        completion = CompletionOutput(0, "", [], None, None, finish_reason=finish_reason)
        completion.multimodal_output = MultimodalPayload.from_raw(
            {"audio": samples} | rate, "audio"
        )
        address = {
            "request_id": request_id,
            "stage_id": self.num_stages - 1,
            "finished": finish_reason is not None,
        }
        output = OmniRequestOutput(**address, final_output_type="audio", outputs=[completion])
        self.output_queue.sync_q.put(
            messages.OutputMessage(**address, replica_id=0, metrics=metrics, engine_outputs=output)
        )


def _without_clips(processor):
    """The carrier model takes no audio, so Voxtral's clip is recorded and goes no further."""
    process = processor.process_inputs

    def process_tokens(*, prompt, **options):
        tokens = {key: value for key, value in prompt.items() if not key.startswith("multi_modal")}
        return process(prompt=tokens, **options)

    processor.process_inputs = process_tokens
    return processor
