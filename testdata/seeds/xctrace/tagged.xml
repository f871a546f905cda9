<?xml version="1.0"?><trace-query-result><node><schema name="time-profile"><col/></schema>
      <row><thread id="1" fmt="Main Thread 0x1f (app, pid: 4)"><tid id="2">31</tid><process id="3"><pid id="4">4</pid></process></thread>
        <process ref="3"/><weight id="5">1000</weight>
        <backtrace id="6"><frame id="7" name="f&lt;T&gt;" addr="0x10"><binary id="8" path="/bin/app"/></frame>
                          <frame id="9" name="main"><binary ref="8"/><source line="3"><path id="10">a.c</path></source></frame></backtrace></row>
      <row><thread ref="1"/><weight ref="5"/><tagged-backtrace id="11"><backtrace ref="6"/></tagged-backtrace></row>
      <row><thread ref="1"/><weight ref="5"/><tagged-backtrace ref="11"/></row>
      <row><thread ref="1"/><weight id="12">7</weight><tagged-backtrace id="13"><frame ref="9"/></tagged-backtrace></row>
      <row><thread ref="1"/><weight ref="12"/><sentinel/></row></node></trace-query-result>
