package io.okuri.minio;

import io.okuri.support.UnusableReplyException;
import java.io.ByteArrayInputStream;
import java.io.IOException;
import java.util.ArrayList;
import java.util.List;
import javax.xml.parsers.DocumentBuilder;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPath;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import javax.xml.xpath.XPathNodes;
import org.w3c.dom.Element;
import org.w3c.dom.Node;
import org.xml.sax.SAXException;
import org.xml.sax.helpers.DefaultHandler;

/**
 * A lifecycle rule that deletes the current objects under a prefix. The SDK's own model cannot hold
 * every rule that MinIO runs, such as one that filters by size alone.
 */
record ExpiryRule(String id, String prefix) {
  /** The store writes no tags, so a rule that asks for one never applies. */
  private static final String RULES =
      "Rule[Status = 'Enabled'][Expiration/Days or Expiration/Date][not(Filter//Tag/Key)]";

  static List<ExpiryRule> allIn(byte[] lifecycle) throws IOException {
    try {
      Element root = parser().parse(new ByteArrayInputStream(lifecycle)).getDocumentElement();
      if (!root.getTagName().equals("LifecycleConfiguration")) {
        throw new SAXException("another document");
      }
      XPath path = XPathFactory.newDefaultInstance().newXPath();
      List<ExpiryRule> rules = new ArrayList<>();
      for (Node rule : path.evaluateExpression(RULES, root, XPathNodes.class)) {
        String prefix = path.evaluate(".//Prefix[text()]", rule);
        rules.add(new ExpiryRule(path.evaluate("ID", rule), prefix));
      }
      return rules;
    } catch (SAXException e) {
      throw new UnusableReplyException("is not a set of lifecycle rules");
    } catch (ParserConfigurationException | XPathExpressionException e) {
      throw new IllegalStateException("the JDK's XML support is not as specified", e);
    }
  }

  private static DocumentBuilder parser() throws ParserConfigurationException {
    DocumentBuilderFactory factory = DocumentBuilderFactory.newDefaultInstance();
    factory.setFeature("http://apache.org/xml/features/disallow-doctype-decl", true);
    DocumentBuilder parser = factory.newDocumentBuilder();
    parser.setErrorHandler(new DefaultHandler()); // or it prints what it also throws
    return parser;
  }
}
