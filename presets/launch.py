"""The part of a preset that says how to start the model's engine."""

from pydantic import BaseModel, ConfigDict


class Launch(BaseModel):
    model_config = ConfigDict(frozen=True, extra="forbid")

    deploy_config: str
