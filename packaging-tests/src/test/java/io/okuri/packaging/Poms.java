package io.okuri.packaging;

import java.io.IOException;
import java.nio.file.Path;
import java.util.List;
import java.util.stream.IntStream;
import javax.xml.parsers.DocumentBuilderFactory;
import javax.xml.parsers.ParserConfigurationException;
import javax.xml.xpath.XPathConstants;
import javax.xml.xpath.XPathExpressionException;
import javax.xml.xpath.XPathFactory;
import org.w3c.dom.Document;
import org.w3c.dom.NodeList;
import org.xml.sax.SAXException;

/** Reads poms. */
final class Poms {
  private Poms() {}

  /** The texts at an XPath below {@code project}, such as {@code modules/module}. */
  static List<String> texts(Path pom, String path) {
    String expression = "/project/" + path;
    try {
      // This parser is blind to namespaces, which keeps paths short.
      Document document =
          DocumentBuilderFactory.newInstance().newDocumentBuilder().parse(pom.toFile());
      NodeList found =
          (NodeList)
              XPathFactory.newInstance()
                  .newXPath()
                  .evaluate(expression, document, XPathConstants.NODESET);
      return IntStream.range(0, found.getLength())
          .mapToObj(n -> found.item(n).getTextContent())
          .toList();
    } catch (IOException
        | ParserConfigurationException
        | SAXException
        | XPathExpressionException e) {
      throw new IllegalArgumentException("cannot read " + path + " in " + pom, e);
    }
  }
}
