package io.okuri.engine.format;

import java.util.ArrayList;
import java.util.HashMap;
import java.util.List;
import java.util.Map;

/**
 * Writes or reads texts that repeat within one list, such as errors. Each is a number: 0 before a
 * new text, or which of the earlier ones it is, from 1.
 */
final class TextTable {
  private final Map<String, Integer> written = new HashMap<>();
  private final List<String> read = new ArrayList<>();

  void write(ByteWriter out, String text) {
    Integer known = written.putIfAbsent(text, written.size() + 1);
    out.varint(known == null ? 0 : known);
    if (known == null) {
      out.text(text);
    }
  }

  String read(ByteReader in) {
    int known = in.atMost(read.size());
    if (known == 0) {
      read.add(in.text());
    }
    return read.get((known == 0 ? read.size() : known) - 1);
  }
}
