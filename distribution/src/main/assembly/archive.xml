<?xml version="1.0" encoding="UTF-8"?>
<assembly xmlns="http://maven.apache.org/ASSEMBLY/2.2.0">
  <id>archive</id>
  <formats>
    <format>tar.gz</format>
  </formats>

  <files>
    <file>
      <source>src/main/bin/okuri</source>
      <outputDirectory>bin</outputDirectory>
      <fileMode>0755</fileMode>
    </file>
    <file>
      <source>../LICENSE</source>
      <fileMode>0644</fileMode>
    </file>
  </files>

  <!-- The jars that the tool was tested with, where its manifest looks for them. -->
  <fileSets>
    <fileSet>
      <directory>../tools/cli/target</directory>
      <outputDirectory/>
      <includes>
        <include>okuri-cli.jar</include>
        <include>lib/*.jar</include>
      </includes>
      <fileMode>0644</fileMode>
      <directoryMode>0755</directoryMode>
    </fileSet>
  </fileSets>
</assembly>
