"""Prints the OpenAPI description, from which the pages' types are made. It needs no server."""

import json
from unittest.mock import Mock

from maegeri_api.app import create_app

if __name__ == "__main__":
    print(json.dumps(create_app(Mock()).openapi()))
