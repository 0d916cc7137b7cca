<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0" xmlns:xsi="http://www.w3.org/2001/XMLSchema-instance"
         xsi:schemaLocation="http://maven.apache.org/POM/4.0.0 https://maven.apache.org/xsd/maven-4.0.0.xsd">
  <modelVersion>4.0.0</modelVersion>

  <parent>
    <groupId>org.splicesig</groupId>
    <artifactId>splicesig-parent</artifactId>
    <version>0.1.0</version>
  </parent>

  <artifactId>threshold-ecdsa</artifactId>
  <description>Groups that seal batches with threshold ECDSA. Experimental and unaudited.</description>

  <properties>
    <api.none>false</api.none>
    <api.sources>org/splicesig/threshold/*.java</api.sources>
    <may.use>org.splicesig:grpc-service,org.splicesig:group</may.use>
  </properties>

  <dependencies>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>grpc-service</artifactId>
    </dependency>
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>group</artifactId>
    </dependency>
    <!-- Tests read a party's journal as an auditor does, and fuzz both kinds of group's files. -->
    <dependency>
      <groupId>org.splicesig</groupId>
      <artifactId>cosign</artifactId>
      <scope>test</scope>
    </dependency>
  </dependencies>
</project>
