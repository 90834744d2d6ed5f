"""Saving, previewing and self-assessing one answer over the API. The exam's page autosaves here too."""

from copy import copy
from dataclasses import asdict
from typing import Any
from uuid import UUID

from django.shortcuts import get_object_or_404
from drf_spectacular.utils import extend_schema
from rest_framework import serializers
from rest_framework.response import Response
from rest_framework.views import APIView

from accounts.edits import AnyTextField, Edit, EditSerializer, SaveReceiptSerializer
from accounts.refusals import ConflictError, RefusalError
from accounts.requests import ApiRequest, validated
from assess import actions
from assess.api.results import AttemptResultSerializer
from assess.api.serializers import AnswerValueField, SavedAnswerSerializer
from assess.drafts import Draft, fault_in
from assess.lookups import own_answer_or_404
from assess.models import Answer, Attempt
from assess.models.answer import Preview


class ExamValueSerializer(serializers.Serializer[Any]):
    value = AnswerValueField(help_text="Text, an option's id, or for a match an option's id for each row's.")


class SaveSerializer(ExamValueSerializer, EditSerializer):
    assumptions = AnyTextField(default="", help_text="Working and remarks, which a reviewer can read.")

    def get_fields(self) -> dict[str, serializers.Field[Any, Any, Any, Any]]:
        """DRF builds each field again for every request, which was a tenth of a save."""
        return {name: copy(field) for name, field in self._declared_fields.items()}


class RivalAnswerSerializer(SavedAnswerSerializer):
    text = serializers.CharField(help_text="The value, with any options put in words.")


class SaveConflictSerializer(serializers.Serializer[Any]):
    detail = serializers.CharField()
    saved = RivalAnswerSerializer(allow_null=True, help_text="Null if the attempt takes no more saves.")


class ExamPreviewSerializer(serializers.Serializer[Any]):
    reading = serializers.CharField()
    problem = serializers.CharField(help_text="Why it cannot be read, if it cannot.")
    value = serializers.CharField(help_text="What is left without the `remark`, if there is one.")
    remark = serializers.CharField(help_text="Any working or remark in it, which can go in `assumptions`.")
    empty_rows = serializers.ListField(
        child=serializers.CharField(), help_text="For a match that is begun, the text of each row left empty."
    )


class ExamTicksSerializer(serializers.Serializer[Any]):
    ticked = serializers.ListField(child=serializers.CharField(), help_text="Ids of the rubric's points.")
    seen = serializers.IntegerField(
        min_value=0,
        required=False,
        help_text="The id of the mark that you read, or 0. If another stands, 409.",
    )


class SaveView(APIView):
    @extend_schema(
        request=SaveSerializer, responses={200: SaveReceiptSerializer, 409: SaveConflictSerializer}
    )
    def put(self, request: ApiRequest, pk: UUID, answer_id: int) -> Response:
        """Saves a draft. Sending it again is harmless, and so is a save that your later one overtook.

        If someone else has saved since `base_revision`, the answer is 409 with their text. To replace it,
        send yours again from their revision. With one `writer` and a rising `revision`, your own saves
        never conflict with each other, and the highest stays.

        If the attempt has an end, the reply's `Seconds-Left` header says how far off it is. While the
        service is behind, `Next-Save-After` asks for that many seconds before your next routine save.
        """
        answer = own_answer_or_404(request.user, pk, answer_id)
        sent = validated(SaveSerializer, request)
        edit = Edit.sent_in(sent)
        try:
            actions.save_answer(answer, Draft(sent["value"], sent["assumptions"]), edit)
        except ConflictError as error:
            saved = answer if isinstance(error, actions.StaleAnswerError) else None
            return Response(SaveConflictSerializer({"detail": error, "saved": saved}).data, error.status)
        seconds_left = answer.question.attempt.seconds_left
        headers = {} if seconds_left is None else {"Seconds-Left": f"{seconds_left:f}"}
        return Response({"revision": answer.revision}, headers=headers)


class PreviewView(APIView):
    @extend_schema(request=ExamValueSerializer, responses=ExamPreviewSerializer)
    def post(self, request: ApiRequest, pk: UUID, answer_id: int) -> Response:
        """How a value would be read. It saves nothing, and says nothing of whether the value is right."""
        part = own_answer_or_404(request.user, pk, answer_id).part
        draft = Draft(validated(ExamValueSerializer, request)["value"]).cleaned()
        if fault := fault_in(draft, part):
            raise RefusalError(fault)
        return Response(asdict(Preview.of(part, draft.value)))


class SelfAssessmentView(APIView):
    @extend_schema(request=ExamTicksSerializer, responses=AttemptResultSerializer)
    def put(self, request: ApiRequest, pk: UUID, answer_id: int) -> Response:
        """Ticks the rubric for your own prose, once it is submitted and if your cohort allows it."""
        attempt = get_object_or_404(Attempt.objects.of(request.user), pk=pk)
        actions.submit_if_overdue(attempt)
        answer = get_object_or_404(Answer.objects.in_attempt(attempt), pk=answer_id)
        actions.self_assess(answer, **validated(ExamTicksSerializer, request))
        attempt.refresh_from_db()
        return Response(AttemptResultSerializer(attempt, context={"reader": request.user}).data)
