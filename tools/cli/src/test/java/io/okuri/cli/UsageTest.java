package io.okuri.cli;

import static java.nio.charset.StandardCharsets.ISO_8859_1;
import static java.nio.charset.StandardCharsets.UTF_8;
import static org.assertj.core.api.Assertions.assertThat;
import static org.assertj.core.api.Assertions.assertThatThrownBy;

import java.nio.file.Path;
import java.util.List;
import java.util.Map;
import org.junit.jupiter.api.BeforeEach;
import org.junit.jupiter.api.Test;
import org.junit.jupiter.api.io.TempDir;
import org.junit.jupiter.params.ParameterizedTest;
import org.junit.jupiter.params.provider.CsvSource;
import org.junit.jupiter.params.provider.ValueSource;

final class UsageTest {
  @TempDir Path directory;
  private InProcessCli okuri;

  @BeforeEach
  void setUp() {
    okuri = InProcessCli.in(directory);
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "demo",
        "create",
        "configure",
        "list",
        "pause",
        "resume",
        "upgrade",
        "purge",
        "delete",
        "send",
        "receive",
        "ack",
        "nack",
        "extend",
        "work",
        "console",
        "coordinate",
        "status",
        "redrive",
        "stats",
        "peek",
        "job",
        "cancel",
        "retry",
        "schedule",
        "schedules",
        "unschedule",
        "inspect",
        "check",
        "repair",
        "gc"
      })
  void everyCommandIsListedAndHasHelp(String command) {
    assertThat(okuri.run("--help").ok().out()).contains("\n  " + command + " ");
    assertThat(okuri.run(command, "--help").ok().out())
        .startsWith("Usage: okuri " + command)
        .isEqualTo(okuri.run("help", command).ok().out());
  }

  @ParameterizedTest
  @CsvSource(
      delimiter = '|',
      quoteCharacter = '"',
      textBlock =
          """
          recieve jobs                         | unknown command 'recieve' (did you mean receive?)
          --store /tmp                         | no command was given
          receive jobs --wiat 1                | unknown option --wiat
          receive                              | missing QUEUE. See 'okuri receive --help'
          receive jobs --wait                  | missing --wait D
          receive jobs --wait soon             | --wait: bad duration 'soon'
          receive jobs --wait 1 --wait 2       | --wait is given twice
          receive jobs --max many              | --max: 'many' is not a whole number
          receive jobs --max 0                 | --max must be 1 or more
          receive jobs --max 2 --all           | contradict each other
          receive jobs --visibility 8d         | must be from 0s to 7d
          create a/b                           | bad queue name 'a/b'
          create jobs more                     | too many arguments
          create jobs --visibility 8d          | must be from 0s to 7d
          create jobs --shards 65              | must be from 1 to 64
          create jobs --max-attempts 0         | or 'unlimited'
          create jobs --tag team               | --tag size=large
          create jobs --max-in-flight 0        | or 'unlimited'
          create jobs --rate 0/s               | the rate must be
          create jobs --rate 50                | 50/s, 50/m or 50/h
          send jobs a --priority 6             | the priority must be from 1 to 5
          work jobs:x -- true                  | urgent:3,bulk:1
          work jobs,jobs -- true               | named twice
          work jobs                            | missing COMMAND
          work jobs --timeout 0 -- true        | --timeout must be from 1ms
          redrive jobs --id 1-2-3-4-5          | bad message id
          redrive jobs --rate 0                | the rate must be
          send jobs a b --dedup k              | for a single message
          send jobs --lines - --dedup k        | for a single message
          send jobs a --at 2030-01-31T09:00    | an offset
          send jobs a --at 2030-02-31T09:00Z   | bad time
          send jobs a --at 2030-01-31T09:00Z --delay 1 | contradict each other
          send jobs a --expire-after 0         | the time until expiry must be
          send jobs a --expire-after never     | --expire-after: bad duration
          create jobs --keep never             | or as 'none'
          create jobs --keep 10ms              | the time to keep records must be
          create jobs --expire-after none      | or as 'never'
          repair jobs --yes --keep soon        | --keep: bad duration
          peek jobs --state done               | ready, delayed, retrying, in-flight or all
          peek jobs --id 7                     | bad message id
          peek jobs --attr k                   | --attr size=large
          peek jobs --attr k=1 --attr k=2      | two values
          job jobs                             | missing ID
          job jobs 1-2-3-4-5                   | bad message id
          cancel jobs                          | no job was chosen
          cancel jobs --yes                    | no job was chosen
          cancel jobs 7                        | bad message id
          cancel jobs --tenant acme            | Add --yes
          cancel jobs --state all              | Add --yes
          retry jobs                           | no job was chosen
          retry jobs --state failed            | --state must be
          schedule jobs                        | missing NAME
          schedule jobs n body                 | missing --cron EXPR or --every D
          schedule jobs n --every 1h           | missing BODY
          schedule jobs n --every 1h a b       | too many arguments
          schedule jobs n --every 10ms a       | the interval must be
          schedule jobs n --cron nightly a     | it needs five fields
          schedule jobs n --cron @daily --every 1h a | contradict each other
          schedule jobs n --cron @daily --zone Paris a | --zone: unknown time zone
          schedule jobs n --every 1h --zone UTC a | an interval has no time zone
          schedule jobs n --pause --resume     | each go alone
          schedule jobs n --run-now body       | each go alone
          schedule jobs n --pause --every 1h   | each go alone
          schedule jobs n --run-now --tenant t | each go alone
          unschedule jobs                      | missing NAME
          ack jobs abc def --result r          | for a single receipt
          ack jobs                             | missing RECEIPT
          ack jobs not/one                     | bad receipt
          extend jobs abc                      | missing --by D
          purge jobs                           | Add --yes
          delete jobs                          | Add --yes
          repair jobs                          | Add --yes
          send jobs                            | nothing to send
          send jobs body --lines -             | more than one kind of input
          send jobs body --attr tenant         | --attr size=large
          send jobs body --attr =value         | an attribute's name
          send jobs body --linger 2m           | the linger must be
          send jobs body --from-line 2         | --from-line goes with
          send jobs -hello                     | Put -- before it
          list --store jobs                    | it has no scheme
          list --store ftp://host/jobs         | no adapter for the scheme 'ftp'
          list --store mem:jobs?colour=red     | unknown option 'colour'
          list --peers yes                     | --peers: the address to listen on must be HOST:PORT
          list --peers 127.0.0.1:70000         | or 'connect'
          list --peers 0.0.0.0:7411            | Add --advertise
          list --advertise 127.0.0.1           | --advertise goes with --peers HOST:PORT
          list --peers connect --advertise a   | --advertise goes with --peers HOST:PORT
          list --peers 127.0.0.1:0 --advertise a/b | --advertise: the address to advertise must be
          list --idle-poll 1ms                 | the idle poll must be from 50ms to 1h
          --idle-poll soon list                | --idle-poll: bad duration
          serve --peers yes                    | --peers: the address
          bench --peers yes                    | --peers: the address
          coordinate                           | needs an address
          coordinate --peers connect           | needs an address
          demo --store mem:jobs                | Leave out --store
          """)
  void wrongUsageIsOneLineAndWritesNothing(String arguments, String problem) {
    assertThat(okuri.run(arguments.split(" ", -1)).failed(2, problem).out()).isEmpty();
    assertThat(directory).isEmptyDirectory();
  }

  @ParameterizedTest
  @ValueSource(
      strings = {
        "list --store s3://key:hunter2@bucket",
        "list --stor=s3://key:hunter2@bucket",
        "list s3://key:hunter2@bucket",
        "s3://key:hunter2@bucket",
        "send jobs -hunter2",
        "send jobs body --attr hunter2"
      })
  void anErrorDoesNotRepeatWhatMayBeASecret(String arguments) {
    assertThat(okuri.run(arguments.split(" ", -1)).failed(2, "okuri").err())
        .doesNotContain("hunter2");
  }

  @Test
  void noArgumentsPointToTheDemoAndTheHelp() {
    okuri.run().failed(2, "okuri demo", "okuri --help");
  }

  @Test
  void theStoreOptionGoesBeforeOrAfterTheCommandAndBeatsTheEnvironment() {
    String other = directory.resolve("other").toString();
    okuri.run("--store", other, "create", "a").ok();
    okuri.run("--store=" + other, "create", "b").ok();
    okuri.run("create", "c", "--store", other).ok();

    assertThat(okuri.run("list", "--store", other).ok().lines()).containsExactly("a", "b", "c");
    assertThat(okuri.run("list").ok().out()).isEmpty();
  }

  @Test
  void theDefaultStoreIsInTheWorkingDirectoryAndIsAnnounced() {
    RunResult result = okuri.withEnv(Map.of()).run("create", "jobs");

    assertThat(result.exit()).isZero();
    assertThat(result.err()).contains(directory.resolve(".okuri").toString()).hasLineCount(1);
    assertThat(directory.resolve(".okuri")).isNotEmptyDirectory();
  }

  @Test
  void anEmptyStoreVariableIsAnErrorAndNotTheDefault() {
    okuri
        .withEnv(Map.of("OKURI_STORE", ""))
        .run("create", "jobs")
        .failed(2, "OKURI_STORE is empty");
    assertThat(directory).isEmptyDirectory();
  }

  @Test
  void debuggingAddsTheStackTrace() {
    assertThat(okuri.withEnv(Map.of("OKURI_DEBUG", "1")).run("frobnicate").err())
        .contains("\tat io.okuri.cli.");
  }

  @Test
  void argumentsAreDecodedFromTheirBytesWhateverTheJvmMadeOfThem() {
    byte[] commandLine = "java\0-jar\0okuri.jar\0send\0\0café\0".getBytes(UTF_8);

    assertThat(Utf8Arguments.decode(commandLine, List.of("send", "", "caf\uFFFD\uFFFD")))
        .containsExactly("send", "", "café");
  }

  @Test
  void anArgumentThatIsNotUtf8IsRefused() {
    byte[] commandLine = "java\0send\0café\0".getBytes(ISO_8859_1);

    assertThatThrownBy(() -> Utf8Arguments.decode(commandLine, List.of("send", "caf\uFFFD")))
        .hasMessageContaining("argument 2 is not UTF-8");
  }

  @Test
  void argumentsThatAreNotOnTheCommandLineAreLeftAlone() {
    assertThat(Utf8Arguments.decode("java\0@args\0".getBytes(UTF_8), List.of("send", "café")))
        .containsExactly("send", "café");
  }
}
