"""The addresses of relation types and attributes."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
