from tests.support.model_facts import SENTENCE, Case, ServedModel

GEPARD = ServedModel(
    id="gepard",
    tab="Gepard",
    hub_id="nineninesix/gepard-1.0",
    deploy_config="gepard.yaml",
    toy="gepard",
    sample_rate=22050,
    samples_per_token=1024,
    stock_max_tokens=1000,
    first_chunks_tokens=(10,),
    later_chunk_tokens=86,
    later_chunk_variable="VLLM_GEPARD_CHUNK_FRAMES",
    makers_shares=[0.3],
    stages_gib=[4],
    cache_gib=1,
    uses_gib=3.5,
    cases=[Case("plain", {"voice": "default"}, {"information.text.0": SENTENCE})],
    page_modes={None: set()},
)
