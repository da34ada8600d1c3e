<?xml version="1.0" encoding="UTF-8"?>
<project xmlns="http://maven.apache.org/POM/4.0.0">
  <modelVersion>4.0.0</modelVersion>
  <groupId>org.gaitauth</groupId>
  <artifactId>gaitauth</artifactId>
  <version>@VERSION@</version>
  <packaging>aar</packaging>
  <dependencies>
    <dependency>
      <groupId>org.jetbrains.kotlin</groupId>
      <artifactId>kotlin-stdlib</artifactId>
      <version>@STDLIB@</version>
      <scope>compile</scope>
    </dependency>
  </dependencies>
</project>
