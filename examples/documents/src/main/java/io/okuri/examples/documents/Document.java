package io.okuri.examples.documents;

import java.util.List;

record Document(String title, List<String> pages) {}
