cp -R "$(dirname "$0")/secret/." . && python -m pytest
