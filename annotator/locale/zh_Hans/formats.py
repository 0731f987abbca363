"""Django's formats for Chinese group no digits. These group them as the messages do, where a page asks for that."""

THOUSAND_SEPARATOR = ","
NUMBER_GROUPING = 3
