package io.okuri.cli.send;

import io.okuri.Message;
import java.util.List;
import java.util.Optional;
import java.util.function.Function;

/** One message for each of some arguments. */
final class ArgumentSource implements MessageSource {
  private final String noun;
  private final List<String> arguments;
  private final Function<String, Message> toMessage;
  private int position;

  ArgumentSource(String noun, List<String> arguments, Function<String, Message> toMessage) {
    this.noun = noun;
    this.arguments = arguments;
    this.toMessage = toMessage;
  }

  @Override
  public Optional<Message> next() {
    return position < arguments.size()
        ? Optional.of(toMessage.apply(arguments.get(position++)))
        : Optional.empty();
  }

  @Override
  public long position() {
    return position;
  }

  @Override
  public Optional<String> howToResume(long position) {
    return arguments.size() == 1
        ? Optional.empty()
        : Optional.of("resume from " + noun + " " + position + " of " + arguments.size());
  }
}
