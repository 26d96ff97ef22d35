package io.okuri.cli.command;

import io.okuri.OkuriOptions;
import io.okuri.PeerOptions;
import io.okuri.cli.console.CommandFailure;
import java.time.Duration;
import java.util.Map;
import java.util.Optional;
import org.jspecify.annotations.Nullable;

/** {@code --peers}, {@code --advertise} and {@code --idle-poll}, each null unless it was given. */
public record FleetFlags(
    @Nullable String peers, @Nullable String advertise, @Nullable Duration idlePoll) {
  private static final String PEERS = "OKURI_PEERS";
  private static final String ADVERTISE = "OKURI_ADVERTISE";
  private static final String CONNECT = "connect";
  private static final String OFF = "off";

  /** Changes a child's environment, so that an okuri in it does not ask for its parent's port. */
  public static void stopListening(Map<String, String> env) {
    env.computeIfPresent(PEERS, (name, value) -> isAddress(value) ? CONNECT : value);
  }

  /** Adds these to a node's options. A flag beats its variable. */
  OkuriOptions applyTo(OkuriOptions options, Map<String, String> env) {
    OkuriOptions polling = idlePoll == null ? options : options.withIdlePoll(idlePoll);
    return peerOptions(env).map(polling::withPeers).orElse(polling);
  }

  private Optional<PeerOptions> peerOptions(Map<String, String> env) {
    String where = peers != null ? peers : env.getOrDefault(PEERS, "");
    if (isAddress(where)) {
      return Optional.of(advertising(listeningOn(where), env));
    }
    if (advertise != null) {
      throw CommandFailure.usage("--advertise goes with --peers HOST:PORT");
    }
    return where.equals(CONNECT) ? Optional.of(PeerOptions.connectOnly()) : Optional.empty();
  }

  private PeerOptions listeningOn(String address) {
    try {
      return PeerOptions.listenOn(address);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage((peers != null ? "--peers" : PEERS) + ": " + e.getMessage())
          .and("Give one like 10.0.0.5:7411, or 'connect' or 'off'");
    }
  }

  private PeerOptions advertising(PeerOptions listening, Map<String, String> env) {
    String address = advertise != null ? advertise : env.getOrDefault(ADVERTISE, "");
    if (advertise == null && address.isEmpty()) {
      if (listening.advertisedAddress().isEmpty()) {
        throw CommandFailure.usage(
            "other nodes cannot tell where to reach one that listens on every interface."
                + " Add --advertise HOST");
      }
      return listening;
    }
    try {
      return listening.withAdvertisedAddress(address);
    } catch (IllegalArgumentException e) {
      throw CommandFailure.usage(
          (advertise != null ? "--advertise" : ADVERTISE) + ": " + e.getMessage());
    }
  }

  private static boolean isAddress(String where) {
    return !where.isEmpty() && !where.equals(CONNECT) && !where.equals(OFF);
  }
}
