<?xml version="1.0" encoding="UTF-8"?>
<mime-info xmlns="http://www.freedesktop.org/standards/shared-mime-info">
  <mime-type type="application/x-clusterstudio-project">
    <comment>Cluster Studio project</comment>
    <sub-class-of type="application/zip"/>
    <icon name="clusterstudio"/>
    <glob pattern="*.clusterstudio"/>
  </mime-type>
</mime-info>
