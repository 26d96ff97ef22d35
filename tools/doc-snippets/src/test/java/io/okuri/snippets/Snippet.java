package io.okuri.snippets;

import java.util.ArrayList;
import java.util.List;
import java.util.regex.Pattern;
import org.commonmark.node.AbstractVisitor;
import org.commonmark.node.FencedCodeBlock;
import org.commonmark.parser.IncludeSourceSpans;
import org.commonmark.parser.Parser;

/**
 * A block of Java in a page.
 *
 * @param fence the number of the line that opens it
 */
record Snippet(String page, int fence, String code) {
  private static final Pattern JAVA = Pattern.compile("(?i)java\\b");

  static List<Snippet> in(String page, String markdown) {
    List<Snippet> snippets = new ArrayList<>();
    Parser.builder()
        .includeSourceSpans(IncludeSourceSpans.BLOCKS)
        .build()
        .parse(markdown)
        .accept(
            new AbstractVisitor() {
              @Override
              public void visit(FencedCodeBlock block) {
                if (JAVA.matcher(block.getInfo()).lookingAt()) {
                  int fence = block.getSourceSpans().get(0).getLineIndex() + 1;
                  snippets.add(new Snippet(page, fence, block.getLiteral()));
                }
              }
            });
    return snippets;
  }

  @Override
  public String toString() {
    return page + ":" + fence;
  }
}
