echo '{"systemMessage": "lint ran"}'
