package io.okuri.console.page;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import java.io.IOException;
import java.io.StringWriter;
import java.util.HexFormat;
import java.util.Optional;
import java.util.regex.Pattern;
import java.util.stream.Collectors;
import java.util.stream.IntStream;

/** What users have put in messages, as a page may show it: cut short, and perhaps hidden. */
record MessageContents(boolean hidden) {
  private static final int SHOWN_BYTES = 64 << 10;
  private static final int HEX_BYTES = 512;
  private static final int HEX_ROW = 16;
  private static final int PREVIEW = 120;
  private static final JsonFactory JSON = new JsonFactory();

  /** What no text has, or what bytes that are not UTF-8 become. The last character may be cut. */
  private static final Pattern BINARY = Pattern.compile("[\\x00-\\x08\\x0E-\\x1F]|\\uFFFD(?!$)");

  private static final Pattern EXCEPTION = Pattern.compile("^[\\w$.]+(Exception|Error)\\b");

  /** The {@code kind} says what it is and how large. */
  record Shown(String kind, String text, boolean cut, boolean visible) {}

  Shown of(byte[] bytes) {
    String size = DisplayText.count(bytes.length, "byte");
    if (hidden || bytes.length == 0) {
      return new Shown(hidden ? size + ", hidden" : "Empty", "", false, false);
    }
    boolean cut = bytes.length > SHOWN_BYTES;
    String text = start(bytes, SHOWN_BYTES);
    if (BINARY.matcher(text).find() || (!cut && text.endsWith("\uFFFD"))) {
      return new Shown("Binary, " + size, hex(bytes), bytes.length > HEX_BYTES, true);
    }
    return indented(text)
        .map(json -> new Shown("JSON, " + size, json, false, true))
        .orElse(new Shown("Text, " + size, text, cut, true));
  }

  String preview(byte[] bytes) {
    String text = start(bytes, 4 * PREVIEW);
    return hidden || bytes.length == 0 || BINARY.matcher(text).find()
        ? "(" + DisplayText.count(bytes.length, "byte") + ")"
        : DisplayText.shortened(text, PREVIEW);
  }

  /** An error's text may quote the body, but its class does not. */
  String error(String error) {
    return hidden
        ? EXCEPTION.matcher(error).results().map(type -> type.group() + " ").findAny().orElse("")
            + "(hidden)"
        : error;
  }

  String note(String note) {
    return hidden ? "" : note;
  }

  private static String start(byte[] bytes, int most) {
    return new String(bytes, 0, Math.min(bytes.length, most), UTF_8);
  }

  private static Optional<String> indented(String text) {
    StringWriter out = new StringWriter();
    DefaultPrettyPrinter printer =
        new DefaultPrettyPrinter(
            Separators.createDefaultInstance()
                .withObjectFieldValueSpacing(Separators.Spacing.AFTER));
    printer.indentArraysWith(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE);
    try (JsonParser in = JSON.createParser(text);
        JsonGenerator copy = JSON.createGenerator(out).setPrettyPrinter(printer)) {
      if (in.nextToken() == null || !in.currentToken().isStructStart()) {
        return Optional.empty();
      }
      do {
        if (in.currentToken().isNumeric()) {
          copy.writeNumber(in.getText()); // As it was written, however long.
        } else {
          copy.copyCurrentEvent(in);
        }
      } while (!in.getParsingContext().inRoot() && in.nextToken() != null);
      copy.flush();
      // Deep nesting is mostly indentation.
      return in.nextToken() == null && out.getBuffer().length() <= 8 * SHOWN_BYTES
          ? Optional.of(out.toString())
          : Optional.empty();
    } catch (IOException notJson) {
      return Optional.empty();
    }
  }

  private static String hex(byte[] bytes) {
    int length = Math.min(bytes.length, HEX_BYTES);
    return IntStream.iterate(0, at -> at < length, at -> at + HEX_ROW)
        .mapToObj(
            at -> HexFormat.ofDelimiter(" ").formatHex(bytes, at, Math.min(at + HEX_ROW, length)))
        .collect(Collectors.joining("\n"));
  }
}
