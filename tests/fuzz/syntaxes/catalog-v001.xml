<?xml version="1.0" encoding="UTF-8" standalone="no"?>
<catalog prefer="public" xmlns="urn:oasis:names:tc:entity:xmlns:xml:catalog">
  <group id="Folder Repository, directory=, recursive=true" prefer="public" xml:base="">
    <uri id="Entered in Protégé" name="http://e/first" uri="dance.ttl"/>
  </group>
  <uri name="http://e/o/1" uri="./dance.ofn"/>
  <rewriteURI uriStartString="http://e/more/" rewritePrefix="./"/>
  <nextCatalog catalog="other/catalog.xml"/>
</catalog>
