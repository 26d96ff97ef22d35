package io.okuri.cli.send;

import com.fasterxml.jackson.core.JsonFactory;
import com.fasterxml.jackson.core.JsonFactoryBuilder;
import com.fasterxml.jackson.core.JsonParser;
import com.fasterxml.jackson.core.JsonProcessingException;
import com.fasterxml.jackson.core.JsonToken;
import com.fasterxml.jackson.core.StreamReadConstraints;
import com.fasterxml.jackson.core.exc.StreamConstraintsException;
import io.okuri.Durations;
import io.okuri.Message;
import io.okuri.MessageState;
import io.okuri.cli.command.OptionValues;
import io.okuri.cli.console.JsonWriter;
import java.io.IOException;
import java.io.Reader;
import java.time.Duration;
import java.time.Instant;
import java.util.Base64;
import java.util.HashMap;
import java.util.HashSet;
import java.util.Map;
import java.util.Optional;
import java.util.Set;
import java.util.concurrent.ConcurrentSkipListSet;
import java.util.regex.Pattern;

/** The lines of {@code --jsonl}: each is an object that describes a message. */
final class JsonLineFormat implements LineSource.Format {
  private static final int MAX_BASE64_CHARS = (Message.MAX_BODY_BYTES + 2) / 3 * 4;

  /** An unknown field that is null is passed over, but its name is kept to find a repeat. */
  private static final int MAX_FIELDS = 1000;

  private static final Pattern PLAIN_NAME = Pattern.compile("[\\w .-]{1,40}");

  private final MessageDefaults defaults;
  private final JsonFactory factory =
      new JsonFactoryBuilder()
          .streamReadConstraints(
              StreamReadConstraints.builder().maxStringLength(MAX_BASE64_CHARS).build())
          .build();

  private final Set<String> leftOff = new ConcurrentSkipListSet<>();

  JsonLineFormat(MessageDefaults defaults) {
    this.defaults = defaults;
  }

  /**
   * What lines that {@code peek} printed had and the queue has no use for, each with the reason.
   */
  Set<String> leftOff() {
    return leftOff;
  }

  @Override
  public Optional<Message> parse(Reader line) throws IOException {
    try (JsonParser json = factory.createParser(line)) {
      if (json.nextToken() == null) {
        return Optional.empty();
      }
      require(
          json.isExpectedStartObjectToken(),
          "not a JSON object. Write {\"body\": \"...\"}, one a line");
      Message message = message(json);
      require(json.nextToken() == null, "more follows the object. Write one a line");
      return Optional.of(message);
    } catch (StreamConstraintsException e) {
      throw new IllegalArgumentException("a value is too long: a body has the limit of 16 MiB");
    } catch (JsonProcessingException repeatsTheBody) {
      throw new IllegalArgumentException(
          "bad JSON at column %d. Write one whole object a line"
              .formatted(repeatsTheBody.getLocation().getColumnNr()));
    }
  }

  private Message message(JsonParser json) throws IOException {
    Message message = null;
    Map<String, String> attributes = new HashMap<>();
    Optional<String> group = Optional.empty();
    Optional<String> tenant = Optional.empty();
    Optional<Integer> priority = Optional.empty();
    Optional<String> dedupKey = Optional.empty();
    Optional<Duration> delay = Optional.empty();
    Optional<Duration> expireAfter = Optional.empty();
    Optional<Instant> dueAt = Optional.empty();
    boolean delayed = true;
    boolean hadExpiry = false;
    Set<String> fields = new HashSet<>();
    for (String field = json.nextFieldName(); field != null; field = json.nextFieldName()) {
      if (!fields.add(field)) {
        throw new IllegalArgumentException("the field " + quoted(field) + " is given twice");
      }
      require(fields.size() <= MAX_FIELDS, "the object has too many fields");
      if (json.nextToken() == JsonToken.VALUE_NULL) {
        continue;
      }
      switch (field) {
        case "body", "bodyBase64" -> {
          require(message == null, "both \"body\" and \"bodyBase64\" are given. Keep one");
          String text = string(json, field);
          message = field.equals("body") ? Message.of(text) : Message.of(base64(text));
        }
        case "attributes" -> readAttributes(json, attributes);
        case "group" -> group = key(json, field);
        case "tenant" -> tenant = key(json, field);
        case "priority" -> priority = priority(json);
        case "dedupKey" -> dedupKey = key(json, field);
        case "delay" -> delay = duration(json, field);
        case "expireAfter" -> expireAfter = duration(json, field);
        case "dueAt" -> dueAt = time(json, field);
        case "state" -> delayed = string(json, field).equals(JsonWriter.word(MessageState.DELAYED));
        case "expiresAt" -> hadExpiry = time(json, field).isPresent();
        // What peek and receive print about the old message. The new one gets its own.
        case "id", "attempt", "sentAt", "deadLetter", "receipt", "lastError", "scheduledFor" ->
            json.skipChildren();
        default ->
            throw new IllegalArgumentException(
                "unknown field %s. Use body or bodyBase64, attributes, group, tenant, priority, dedupKey, delay and expireAfter; to send each line as it is, use --lines"
                    .formatted(quoted(field)));
      }
    }
    if (message == null) {
      throw new IllegalArgumentException("the object has no \"body\" or \"bodyBase64\"");
    }
    // The wait for a retry belongs to the old message's attempts, which the new one has not spent.
    dueAt = delayed ? dueAt : Optional.empty();
    // What someone wrote is a request. What peek printed is only history.
    if (fields.contains("sentAt")) {
      group = keepIf(defaults.fifo(), group, "groups", "is not FIFO");
      priority = keepIf(!defaults.fifo(), priority, "priorities", "is FIFO");
      priority = keepIf(defaults.hasFormat2(), priority, "priorities", "has format 1");
      tenant = keepIf(defaults.hasFormat2(), tenant, "tenants", "has format 1");
      dueAt = keepIf(!defaults.fifo(), dueAt, "due times", "is FIFO");
      expireAfter = keepIf(defaults.hasFormat2(), expireAfter, "expiries", "has format 1");
      if (hadExpiry && expireAfter.isEmpty() && defaults.template().expireAfter().isEmpty()) {
        leftOff.add("the messages' times of expiry were left off, since each is sent anew");
      }
    } else {
      require(!hadExpiry, "\"expiresAt\" is only printed. To set an expiry, use \"expireAfter\"");
    }
    message = group.map(message::withGroup).orElse(message);
    message = tenant.map(message::withTenant).orElse(message);
    message = dedupKey.map(message::withDedupKey).orElse(message);
    message = dueAt.map(message::withRunAt).orElse(message);
    message = delay.map(message::withDelay).orElse(message);
    message = expireAfter.map(message::withExpireAfter).orElse(message);
    return defaults.applyTo(
        message.withAttributes(attributes), priority.orElse(defaults.template().priority()));
  }

  private <T> Optional<T> keepIf(boolean usable, Optional<T> value, String what, String why) {
    if (value.isPresent() && !usable) {
      leftOff.add("the messages' " + what + " were left off, since the queue " + why);
    }
    return usable ? value : Optional.empty();
  }

  /**
   * With quotes or without, and as 1.0 too, which is how a table with gaps exports a whole number.
   */
  private static Optional<Integer> priority(JsonParser json) throws IOException {
    String text = json.getText();
    require(text.matches("([1-5](\\.0+)?)?"), "\"priority\" must be a whole number from 1 to 5");
    return text.isEmpty() ? Optional.empty() : Optional.of(Integer.valueOf(text.substring(0, 1)));
  }

  /** A key is often a row's number, whose digits mean the same with quotes or without. */
  private static Optional<String> key(JsonParser json, String field) throws IOException {
    String key = json.hasToken(JsonToken.VALUE_NUMBER_INT) ? json.getText() : string(json, field);
    return key.isEmpty() ? Optional.empty() : Optional.of(key);
  }

  private static Optional<Duration> duration(JsonParser json, String field) throws IOException {
    if (json.currentToken().isNumeric()) {
      require(json.getDoubleValue() >= 0, quoted(field) + " must not be negative");
      return Optional.of(Duration.ofMillis(Math.round(json.getDoubleValue() * 1000)));
    }
    try {
      return Optional.of(json.getText()).filter(text -> !text.isEmpty()).map(Durations::parse);
    } catch (IllegalArgumentException repeatsTheValue) {
      throw new IllegalArgumentException(
          quoted(field)
              + " must be a number of seconds, or read like \"250ms\", \"30s\", \"5m\", \"2h\" or \"7d\"");
    }
  }

  private static Optional<Instant> time(JsonParser json, String field) throws IOException {
    try {
      return Optional.of(json.getText()).filter(text -> !text.isEmpty()).map(OptionValues::time);
    } catch (IllegalArgumentException e) {
      throw new IllegalArgumentException(quoted(field) + " has a " + e.getMessage(), e);
    }
  }

  private static void readAttributes(JsonParser json, Map<String, String> into) throws IOException {
    require(json.isExpectedStartObjectToken(), "\"attributes\" must be an object of strings");
    long chars = 0;
    for (String name = json.nextFieldName(); name != null; name = json.nextFieldName()) {
      if (json.nextToken() != JsonToken.VALUE_NULL) {
        String value = string(json, name);
        // Message has the exact limits. This one keeps an endless line out of memory.
        chars += name.length() + value.length();
        require(
            chars <= Message.MAX_ATTRIBUTES_BYTES, "the attributes are over the limit of 64 KiB");
        into.put(name, value);
      }
    }
  }

  private static String string(JsonParser json, String field) throws IOException {
    if (!json.hasToken(JsonToken.VALUE_STRING)) {
      throw new IllegalArgumentException(quoted(field) + " must be a string. Put it in quotes");
    }
    return json.getText();
  }

  private static byte[] base64(String text) {
    try {
      return Base64.getDecoder().decode(text);
    } catch (IllegalArgumentException repeatsTheBody) {
      throw new IllegalArgumentException("\"bodyBase64\" is not Base64");
    }
  }

  /** A field's name, unless it looks more like data. */
  private static String quoted(String field) {
    return '"' + (PLAIN_NAME.matcher(field).matches() ? field : "...") + '"';
  }

  private static void require(boolean condition, String problem) {
    if (!condition) {
      throw new IllegalArgumentException(problem);
    }
  }
}
