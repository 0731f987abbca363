"""The addresses of relations of whole documents."""

from django.urls import URLPattern

urlpatterns: list[URLPattern] = []
