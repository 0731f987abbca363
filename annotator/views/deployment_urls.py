"""The addresses of trying and packaging a model."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
