<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>group</artifactId>
  <description>What both kinds of group share: the checks on heads, the journal and secret files.</description>

  <properties>
    <may.use>
      org.splicesig:history-tree,
      org.splicesig:sign-core,
      org.bouncycastle:bcprov-jdk18on,
      commons-io,
      com.fasterxml.jackson.core:jackson-core,
      org.splicesig:proto,
      com.google.protobuf:protobuf-java
    </may.use>
    <may.use.covers.indirect>true</may.use.covers.indirect>
    <test.jitLevel>1</test.jitLevel>
  </properties>

  <dependencies>
    <dependency>
      <groupId>com.google.errorprone</groupId>
      <artifactId>error_prone_annotations</artifactId>
      <version>2.42.0</version>
      <scope>provided</scope>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>sign-core</artifactId>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>proto</artifactId>
    </dependency>
  </dependencies>
</project>
