package io.okuri.examples.documents;

record Analysis(String title, long words) {}
