package io.okuri.sqs.protocol;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.StreamReadFeature;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import java.io.ByteArrayOutputStream;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.util.ArrayList;
import java.util.LinkedHashMap;
import java.util.List;
import java.util.Map;

/** JSON as maps, lists, strings, numbers and booleans. A null member is an absent one. */
public final class Json {

  private static final JsonFactory FACTORY =
      JsonFactory.builder()
          .disable(JsonFactory.Feature.INTERN_FIELD_NAMES)
          .enable(StreamReadFeature.STRICT_DUPLICATE_DETECTION)
          .streamReadConstraints(
              StreamReadConstraints.builder()
                  .maxNestingDepth(SqsLimits.DEPTH)
                  .maxTokenCount(SqsLimits.VALUES)
                  .maxNameLength(SqsLimits.NAME_LENGTH)
                  .maxNumberLength(SqsLimits.NUMBER_LENGTH)
                  .build())
          .build();

  private Json() {}

  /** Jackson's own messages quote the input, which may be a body, so none is passed on. */
  public static Fields parse(byte[] json) {
    try (JsonParser parser = FACTORY.createParser(json)) {
      if (parser.nextToken() == JsonToken.START_OBJECT) {
        Fields object = readObject(parser);
        if (parser.nextToken() == null) {
          return object;
        }
      }
      throw SqsError.MALFORMED.because("The request must be one JSON object.");
    } catch (StreamConstraintsException e) {
      throw SqsError.MALFORMED.because(
          "The JSON is too deep, has too many values, or has too long a name or number.");
    } catch (IOException e) {
      throw SqsError.MALFORMED.because("The request is not valid JSON, or repeats a name.");
    }
  }

  /** A {@code byte[]} is written as the text that it is in UTF-8, which saves a copy of a body. */
  static void write(Map<String, ?> object, OutputStream bytes) {
    try (JsonGenerator out = FACTORY.createGenerator(bytes)) {
      write(object, out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  public static String text(Map<String, ?> object) {
    ByteArrayOutputStream bytes = new ByteArrayOutputStream();
    write(object, bytes);
    return bytes.toString(UTF_8);
  }

  private static Fields readObject(JsonParser parser) throws IOException {
    Map<String, Object> members = new LinkedHashMap<>();
    while (parser.nextToken() == JsonToken.FIELD_NAME) {
      String name = parser.currentName();
      if (parser.nextToken() != JsonToken.VALUE_NULL) {
        members.put(name, readValue(parser));
      }
    }
    return new Fields(members);
  }

  private static Object readValue(JsonParser parser) throws IOException {
    return switch (parser.currentToken()) {
      case START_OBJECT -> readObject(parser);
      case START_ARRAY -> {
        List<Object> items = new ArrayList<>();
        while (parser.nextToken() != JsonToken.END_ARRAY) {
          items.add(readValue(parser));
        }
        yield items;
      }
      case VALUE_STRING -> parser.getText();
      case VALUE_NUMBER_INT, VALUE_NUMBER_FLOAT -> parser.getNumberValue();
      case VALUE_TRUE, VALUE_FALSE -> parser.getBooleanValue();
      default -> throw SqsError.MALFORMED.because("A list may not hold null.");
    };
  }

  private static void write(Object value, JsonGenerator out) throws IOException {
    if (value instanceof Map<?, ?> members) {
      out.writeStartObject();
      for (Map.Entry<?, ?> member : members.entrySet()) {
        out.writeFieldName(member.getKey().toString());
        write(member.getValue(), out);
      }
      out.writeEndObject();
    } else if (value instanceof List<?> items) {
      out.writeStartArray();
      for (Object item : items) {
        write(item, out);
      }
      out.writeEndArray();
    } else if (value instanceof byte[] utf8) {
      out.writeUTF8String(utf8, 0, utf8.length);
    } else {
      out.writeObject(value);
    }
  }
}
