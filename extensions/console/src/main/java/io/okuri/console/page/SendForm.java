package io.okuri.console.page;

import io.okuri.Durations;
import io.okuri.Message;
import io.okuri.console.web.PageRequest;
import java.io.IOException;

/** What has been typed into the form that sends a message. */
record SendForm(
    String body, String attributes, String tenant, String group, String priority, String delay) {

  static SendForm of(PageRequest exchange) {
    return new SendForm(
        exchange.parameter("body").orElse("").replace("\r\n", "\n"), // A browser adds the CRs.
        exchange.parameter("attributes").orElse(""),
        exchange.parameter("tenant").orElse(""),
        exchange.parameter("group").orElse(""),
        exchange.parameter("priority").orElse("").strip(),
        exchange.parameter("delay").orElse("").strip());
  }

  void show(PageRequest exchange, String queue) throws IOException {
    exchange.set("onSend", true).render("send", "Send to " + queue, this);
  }

  Message toMessage() {
    Message message = Message.of(body);
    for (String line : attributes.lines().filter(text -> !text.isBlank()).toList()) {
      String[] pair = line.split("=", 2);
      if (pair.length < 2) {
        throw new IllegalArgumentException("give each attribute on a line, as name=value");
      }
      message = message.withAttribute(pair[0].strip(), pair[1]);
    }
    message = tenant.isEmpty() ? message : message.withTenant(tenant);
    message = group.isEmpty() ? message : message.withGroup(group);
    message = priority.isEmpty() ? message : message.withPriority(Integer.parseInt(priority));
    return delay.isEmpty() ? message : message.withDelay(Durations.parse(delay));
  }
}
