package io.okuri.cli;

import io.okuri.cli.console.CommandFailure;
import java.util.List;
import java.util.regex.Matcher;
import java.util.regex.Pattern;
import picocli.CommandLine.MissingParameterException;
import picocli.CommandLine.Model.ArgSpec;
import picocli.CommandLine.Model.OptionSpec;
import picocli.CommandLine.OverwrittenOptionException;
import picocli.CommandLine.ParameterException;
import picocli.CommandLine.TypeConversionException;
import picocli.CommandLine.UnmatchedArgumentException;

/** Rewords picocli's complaints, some of which repeat arguments that may be bodies or secrets. */
final class UsageErrors {
  private static final Pattern OPTION = Pattern.compile("(--[\\w-]{1,30}|-\\w)(=.*)?");
  private static final Pattern COMMAND = Pattern.compile("[\\w-]{1,30}");

  private UsageErrors() {}

  static CommandFailure explain(ParameterException error) {
    String command = error.getCommandLine().getCommandSpec().qualifiedName();
    return CommandFailure.usage(problem(error)).and("See '" + command + " --help'");
  }

  private static String problem(ParameterException error) {
    if (error instanceof UnmatchedArgumentException unmatched) {
      return unexpected(unmatched);
    }
    if (error instanceof MissingParameterException missing) {
      ArgSpec first = missing.getMissing().get(0);
      String option = first instanceof OptionSpec named ? named.longestName() + " " : "";
      return "missing " + option + first.paramLabel();
    }
    if (error instanceof OverwrittenOptionException twice
        && twice.getOverwritten() instanceof OptionSpec option) {
      return option.longestName() + " is given twice";
    }
    if (error.getCause() instanceof TypeConversionException bad) {
      String option = error.getArgSpec() instanceof OptionSpec o ? o.longestName() + ": " : "";
      return option + bad.getMessage();
    }
    return String.valueOf(error.getMessage());
  }

  private static String unexpected(UnmatchedArgumentException error) {
    String argument = error.getUnmatched().get(0);
    Matcher option = OPTION.matcher(argument);
    if (option.matches()) {
      return "unknown option " + option.group(1) + suggestion(error);
    }
    if (error.getCommandLine().getParent() == null) {
      String name = COMMAND.matcher(argument).matches() ? " '" + argument + "'" : "";
      return "unknown command" + name + suggestion(error);
    }
    return argument.startsWith("-")
        ? "an argument starts with a dash but is no option. Put -- before it"
        : "too many arguments";
  }

  private static String suggestion(UnmatchedArgumentException error) {
    List<String> near = error.getSuggestions();
    return near.isEmpty() ? "" : " (did you mean " + near.get(0) + "?)";
  }
}
