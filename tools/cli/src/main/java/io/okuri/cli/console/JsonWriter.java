package io.okuri.cli.console;

import static java.nio.charset.StandardCharsets.UTF_8;

import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonGenerator;
import com.fasterxml.jackson.core.StreamWriteFeature;
import com.fasterxml.jackson.core.json.JsonWriteFeature;
import com.fasterxml.jackson.core.util.DefaultIndenter;
import com.fasterxml.jackson.core.util.DefaultPrettyPrinter;
import com.fasterxml.jackson.core.util.Separators;
import io.okuri.DeadLetter;
import io.okuri.Delivery;
import io.okuri.Message;
import io.okuri.QueuedMessage;
import java.io.IOException;
import java.io.OutputStream;
import java.io.UncheckedIOException;
import java.nio.ByteBuffer;
import java.nio.CharBuffer;
import java.nio.charset.CharsetDecoder;
import java.nio.charset.CoderResult;
import java.time.Instant;
import java.util.List;
import java.util.Locale;
import java.util.Map;
import java.util.Optional;
import java.util.UUID;
import org.jspecify.annotations.Nullable;

/** Writes JSON values, each followed by a newline. */
public final class JsonWriter {
  private final JsonGenerator json;
  private final CharsetDecoder strictUtf8 = UTF_8.newDecoder();
  private final CharBuffer scratch = CharBuffer.allocate(4096);

  public JsonWriter(OutputStream out) {
    try {
      json =
          new JsonFactoryBuilder()
              .rootValueSeparator("")
              .enable(JsonWriteFeature.COMBINE_UNICODE_SURROGATES_IN_UTF8)
              .disable(StreamWriteFeature.FLUSH_PASSED_TO_STREAM)
              .build()
              .createGenerator(out);
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes a message on one line. A body that is not UTF-8 goes in Base64. */
  public void message(QueuedMessage message) {
    try {
      json.writeStartObject();
      json.writeStringField("id", message.id().toString());
      bytesField("body", message.body());
      json.writeFieldName("attributes");
      value(message.attributes());
      json.writeStringField("group", message.group().orElse(null));
      // Left out unless they are set, since release 0.1 refuses a line that has them.
      if (message.tenant().isPresent()) {
        json.writeStringField("tenant", message.tenant().get());
      }
      if (message.priority() != Message.DEFAULT_PRIORITY) {
        json.writeNumberField("priority", message.priority());
      }
      json.writeNumberField("attempt", message.attempt());
      json.writeStringField("sentAt", message.sentAt().toString());
      if (message.deadLetter().isPresent()) {
        deadLetter(message.deadLetter().get());
      }
      if (message instanceof Delivery delivery) {
        json.writeStringField("receipt", delivery.receipt().value());
      } else {
        peekFields(message);
      }
      json.writeEndObject();
      endLine();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** How the tool spells a constant, such as {@code in-flight}. */
  public static String word(Enum<?> constant) {
    return constant.name().toLowerCase(Locale.ROOT).replace('_', '-');
  }

  /**
   * Writes a tree of maps, lists and scalars on one line. A field may also be an {@link Optional},
   * or bytes, which are written as a body is.
   */
  public void line(Object tree) {
    try {
      value(tree);
      endLine();
    } catch (IOException e) {
      throw new UncheckedIOException(e);
    }
  }

  /** Writes such a tree for a person to read. */
  public void indented(Object tree) {
    Separators separators =
        Separators.createDefaultInstance()
            .withObjectFieldValueSpacing(Separators.Spacing.AFTER)
            .withArrayEmptySeparator("")
            .withObjectEmptySeparator("");
    json.setPrettyPrinter(
        new DefaultPrettyPrinter(separators)
            .withArrayIndenter(DefaultIndenter.SYSTEM_LINEFEED_INSTANCE));
    line(tree);
    json.setPrettyPrinter(null);
  }

  private void peekFields(QueuedMessage message) throws IOException {
    field("state", word(message.state()));
    field("dueAt", message.dueAt());
    field("lastError", message.lastError());
    if (message.expiresAt().isPresent()) {
      field("expiresAt", message.expiresAt());
    }
    if (message.scheduledFor().isPresent()) {
      field("scheduledFor", message.scheduledFor());
    }
  }

  /** Bytes that are not UTF-8 go in Base64, and the field's name says so. */
  private void bytesField(String name, byte[] bytes) throws IOException {
    if (isUtf8(bytes)) {
      json.writeFieldName(name);
      json.writeUTF8String(bytes, 0, bytes.length);
    } else {
      json.writeBinaryField(name + "Base64", bytes);
    }
  }

  private void field(String name, @Nullable Object value) throws IOException {
    if (value instanceof Optional<?> optional) {
      field(name, optional.orElse(null));
    } else if (value instanceof byte[] bytes) {
      bytesField(name, bytes);
    } else {
      json.writeFieldName(name);
      value(value);
    }
  }

  private void deadLetter(DeadLetter death) throws IOException {
    json.writeObjectFieldStart("deadLetter");
    json.writeStringField("source", death.source().value());
    json.writeNumberField("attempts", death.attempts());
    json.writeStringField("error", death.error());
    json.writeEndObject();
  }

  private void value(@Nullable Object value) throws IOException {
    if (value instanceof Map<?, ?> map) {
      json.writeStartObject();
      for (Map.Entry<?, ?> field : map.entrySet()) {
        field(String.valueOf(field.getKey()), field.getValue());
      }
      json.writeEndObject();
    } else if (value instanceof List<?> list) {
      json.writeStartArray();
      for (Object element : list) {
        value(element);
      }
      json.writeEndArray();
    } else if (value instanceof Instant || value instanceof UUID) {
      json.writeString(value.toString());
    } else {
      json.writeObject(value);
    }
  }

  private void endLine() throws IOException {
    json.writeRaw('\n');
    json.flush();
  }

  private boolean isUtf8(byte[] bytes) {
    ByteBuffer in = ByteBuffer.wrap(bytes);
    strictUtf8.reset();
    CoderResult result;
    do {
      result = strictUtf8.decode(in, scratch.clear(), true);
    } while (result.isOverflow());
    return !result.isError();
  }
}
