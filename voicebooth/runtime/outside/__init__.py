"""Any speech server that answers as OpenAI's does, under the name that its owner gives."""
